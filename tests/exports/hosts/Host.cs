// Makes the calls in calls.bin on the class that is compiled with it. The format is in runners.py.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

static class Host
{
    static string Plain(string name) => name.Replace("_", "").ToLowerInvariant();

    static IEnumerable<double> Numbers(object value)
    {
        if (value == null) return new double[0];
        if (value is IConvertible) return new[] { Convert.ToDouble(value) };
        if (value is IEnumerable) return ((IEnumerable)value).Cast<object>().SelectMany(Numbers);
        return value.GetType().GetFields().SelectMany(field => Numbers(field.GetValue(value)));
    }

    static object Read(BinaryReader calls, Type type)
    {
        int size = (int)calls.ReadDouble();
        if (size == -3)
            return new int[(int)calls.ReadDouble() / 2]
                .Select(_ => ((float)calls.ReadDouble(), (float)calls.ReadDouble())).ToArray();
        if (size < 0) return Convert.ChangeType(calls.ReadDouble(), type);
        var array = Array.CreateInstance(type.GetElementType(), size);
        for (int at = 0; at < size; at++)
            array.SetValue(Convert.ChangeType(calls.ReadDouble(), type.GetElementType()), at);
        return array;
    }

    static object Call(object driver, MemberInfo member, BinaryReader calls)
    {
        int count = (int)calls.ReadDouble();
        var method = member as MethodInfo;
        if (method != null)
            return method.Invoke(driver, method.GetParameters().Select((each, at) =>
                at < count ? Read(calls, each.ParameterType) : each.DefaultValue).ToArray());
        var field = (FieldInfo)member;
        if (count == 0) return field.GetValue(driver);
        field.SetValue(driver, Read(calls, field.FieldType));
        return null;
    }

    static void Main()
    {
        var type = Assembly.GetExecutingAssembly().GetExportedTypes().First(each => !each.IsNested);
        var members = File.ReadAllText("names.txt").Split(' ')
            .Select(name => type.GetMembers().First(each => Plain(each.Name) == Plain(name)))
            .ToArray();
        var driver = Activator.CreateInstance(type);
        using (var calls = new BinaryReader(new MemoryStream(File.ReadAllBytes("calls.bin"))))
        using (var results = new BinaryWriter(File.Create("results.bin")))
            while (calls.BaseStream.Position < calls.BaseStream.Length)
            {
                var found = Numbers(Call(driver, members[(int)calls.ReadDouble()], calls)).ToList();
                results.Write((double)found.Count);
                found.ForEach(results.Write);
            }
        Console.WriteLine("THE END");
    }
}
