// Logs a car for `lapcraft car fit car.csv --axes x,z --out car.toml`. Not run in Unity.
// Put it on the car and drive for two minutes: flat out, braking, and turning both ways.

using System.IO;
using UnityEngine;
using static System.FormattableString;

// After whatever sets the controls, so that a row holds a pose and the controls applied from it.
[DefaultExecutionOrder(100)]
[RequireComponent(typeof(Rigidbody), typeof(CarControls))]
public class LogCar : MonoBehaviour
{
    public string path = "car.csv";

    StreamWriter log;

    void OnEnable()
    {
        log = new StreamWriter(path);
        log.WriteLine("time,x,z,yaw_deg,steering,pedal");
    }

    void FixedUpdate()
    {
        // The body's pose, since the transform's may be interpolated.
        var body = GetComponent<Rigidbody>();
        var controls = GetComponent<CarControls>();
        Vector3 at = body.position;
        float yaw = body.rotation.eulerAngles.y;
        log.WriteLine(Invariant(
            $"{Time.fixedTimeAsDouble:F4},{at.x:R},{at.z:R},{yaw:R},{controls.steering:R},{controls.pedal:R}"));
    }

    void OnDisable() => log.Dispose();
}
