"""Writes the case of `hosts/host.c` for each name, from what a header declares."""

import re


def cases(header, names):
    return "".join(
        f"case {number}: {{ {_case(header, name)} }} break;\n" for number, name in enumerate(names)
    )


def _case(header, name):
    if declared := re.search(rf"^static inline (\w+) Driver_{name}\(([^)]*)\);", header, re.M):
        return _call(name, declared[1], [each.strip() for each in declared[2].split(",")[1:]])
    if f"#define Driver_{name.upper()} " in header:
        return f"give_one(Driver_{name.upper()});"
    if f" {name}_count;" in header:
        return f"give(driver.{name}, (size_t)driver.{name}_count);"
    kind = re.search(rf"^    (\w+) {name};", header, re.M)[1]
    setting = f"driver.{name} = ({kind})argument(&left), give(values, 0);"
    return f"if (left) {setting} else give_one(driver.{name});"


def _call(name, returns, parameters):
    reading, passed = "", ["&driver"]
    for number, parameter in enumerate(parameters):
        if "*" in parameter:
            pairs = "Point" in parameter
            reading += f"argument(&left); int count = size / {1 + pairs}; "
            passed += ["(const Driver_Point *)(void *)values" if pairs else "values", "count"]
        elif not parameter.endswith("_count"):
            reading += f"double a{number} = argument(&left); "
            passed.append(f"({parameter.split()[0]})a{number}")
    call = f"Driver_{name}({', '.join(passed)})"
    if returns == "void":
        return f"{reading}{call}; give(values, 0);"
    if returns.startswith("Driver_"):
        return f"{reading}{returns} got = {call}; give(&got, sizeof got / sizeof(double));"
    return f"{reading}give_one({call});"
