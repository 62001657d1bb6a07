// Plays Unity's part: builds a scene and calls the components, as the lines on its input say.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEngine;

public static class Scene
{
    const int Crates = 6;

    public static string Text(float x) => x.ToString("R", CultureInfo.InvariantCulture);

    public static float[] Numbers(IEnumerable<string> words) =>
        words.Select(word => float.Parse(word, CultureInfo.InvariantCulture)).ToArray();

    public static void Send(object to, string message, params object[] given) =>
        to.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(to, given);

    static void Main()
    {
        // A player's machine may write decimal commas.
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        Time.fixedDeltaTime = 0.02f;
        var body = new Rigidbody();
        var controls = new CarControls();
        var active = new List<object>();
        for (string line; (line = Console.ReadLine()) != null;)
        {
            string word = line.Split(' ')[0];
            float[] n = Numbers(line.Split(' ').Skip(1));
            if (word == "wall" || word == "own" || word == "rival" || word == "crate")
            {
                var face = new Collider { attachedRigidbody = word == "own" ? body : word == "rival" ? new Rigidbody() : null };
                face.gameObject.layer = word == "crate" ? Crates : 0;
                Physics.Faces[face] = new[] { new Vector3(n[0], 0, n[1]), new Vector3(n[2], 0, n[3]) };
            }
            if (word == "script") active.Add(new ScriptDriver { obstacles = 1 << Crates });
            if (word == "onnx")
                active.Add(new OnnxDriver { obstacles = 1 << Crates, wiringFile = new TextAsset { text = File.ReadAllText("driver.onnx.json") } });
            if (word == "enable") active.ForEach(each => Send(each, "OnEnable"));
            if (word == "step")
            {
                body.position = new Vector3(n[0], 0.5f, n[1]);
                body.rotation = Quaternion.Euler(0, n[2], 0);
                body.velocity = new Vector3(n[3], 0, n[4]);
                body.angularVelocity = new Vector3(0, n[5], 0);
                active.ForEach(each => Send(each, "FixedUpdate"));
                Time.fixedTimeAsDouble += 0.02;
                Console.WriteLine($"controls {Text(controls.steering)} {Text(controls.pedal)}");
            }
        }
        active.ForEach(each => Send(each, "OnDisable"));
    }
}
