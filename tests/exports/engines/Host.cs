// Plays Unity's part for the exported component. Each line on its input is a step with the car's
// pose and whether it touches a wall, and it prints the controls and where the car is afterwards.

using System;
using System.Globalization;
using System.Linq;
using UnityEngine;

public static class Host
{
    static void Main(string[] words)
    {
        // A player's machine may write decimal commas.
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        var car = new Lapcraft { address = words[0], roadWidth = 12, path = new Transform(), transform = new Transform() };
        float[] n = Scene.Numbers(words.Skip(1));
        for (int at = 0; at < n.Length; at += 2)
            car.path.Children.Add(new Transform { position = new Vector3(n[at], 0, n[at + 1]) });
        var body = new Rigidbody();
        var rival = new Transform();
        car.rivals.AddRange(new[] { rival, car.transform });
        float steering = 0, pedal = 0;
        car.steering.AddListener(value => steering = value);
        car.pedal.AddListener(value => pedal = value);
        for (string line; car.enabled && (line = Console.ReadLine()) != null; Time.fixedTimeAsDouble += 0.02)
        {
            n = Scene.Numbers(line.Split(' '));
            car.transform.position = body.position = new Vector3(n[0], 0, n[1]);
            car.transform.rotation = body.rotation = Quaternion.Euler(0, n[2], 0);
            rival.position = new Vector3(n[4], 0, n[5]);
            if (Time.fixedTimeAsDouble == 0) Scene.Send(car, "Start");
            var contact = new ContactPoint { normal = n[3] > 0 ? Vector3.right : new Vector3(0, 1, 0) };
            Scene.Send(car, "OnCollisionStay", new Collision { contacts = new[] { contact } });
            if (car.enabled) Scene.Send(car, "FixedUpdate");
            Console.WriteLine(string.Join(" ", new[] { steering, pedal, body.position.x, body.position.z }.Select(Scene.Text)));
        }
    }
}
