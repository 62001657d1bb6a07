// Makes the calls in calls.bin on the driver in driver.h. The format is in runners.py.
// It is C99 and C++. Neither can look up a name, so c_calls.py writes a case for each.
#include <stdio.h>
#include <time.h>

#include "driver.h"

static Driver driver;
static FILE *calls, *results;
static double values[100000];
static int size;

static inline double next(void) {
    double value;
    return fread(&value, sizeof value, 1, calls) ? value : -1;
}

// An array is left in `values`.
static inline double argument(int *left) {
    size = 0;
    if ((*left)-- <= 0) return 0;
    int kind = (int)next();
    if (kind == -1 || kind == -2) return next();
    size = kind == -3 ? (int)next() : kind;
    for (int at = 0; at < size; at++) values[at] = next();
    return 0;
}

static inline void give(const void *numbers, size_t count) {
    double length = (double)count;
    fwrite(&length, sizeof length, 1, results);
    fwrite(numbers, sizeof length, count, results);
}

static inline void give_one(double number) { give(&number, 1); }

int main(void) {
    FILE *times = fopen("times.bin", "wb");
    calls = fopen("calls.bin", "rb");
    results = fopen("results.bin", "wb");
    Driver_init(&driver);
    for (int name; (name = (int)next()) >= 0;) {
        int left = (int)next();
        clock_t began = clock();
        switch (name) {
#include "cases.h"
        }
        double taken_s = (double)(clock() - began) / CLOCKS_PER_SEC;
        fwrite(&taken_s, sizeof taken_s, 1, times);
        (void)left;
        if (driver.error) return puts(driver.error), 1;
    }
    puts("THE END");
    return 0;
}
