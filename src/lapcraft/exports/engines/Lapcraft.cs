// Lapcraft's component for Unity. Put it on a car that has a Rigidbody or a Rigidbody2D.
// It has been compiled and run against stand-ins for Unity's classes, and never in Unity.
//
// Given an address, it links the game to `lapcraft tune`. Otherwise it drives the car, once
// `lapcraft export RUN --to unity` has put a driver in this file.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using UnityEngine;
using UnityEngine.Events;
using static System.FormattableString;

[DefaultExecutionOrder(-1000)] // Before the car's own script.
public class Lapcraft : MonoBehaviour
{
    public enum Difficulty { Dials, Easy, Medium, Hard }

    [Header("Tuning")]
    [Tooltip("What `lapcraft tune --port` prints. Clear it to let the driver drive.")]
    public string address = "";
    [Tooltip("Its children, in order, lie along the middle of the road.")]
    public Transform path;
    public float roadWidth, carLength = 4, carWidth = 2;
    [Tooltip("Called before the car is stood at its start. A game with several levels changes to this one.")]
    public UnityEvent<int> restarting = new UnityEvent<int>();

    [Header("Controls")]
    [Tooltip("Each is given a value within -1 and 1. If the Inspector sets neither, WheelColliders are worked directly.")]
    public UnityEvent<float> steering = new UnityEvent<float>(), pedal = new UnityEvent<float>();
    [Tooltip("For WheelColliders, in m/s².")]
    public float acceleration = 6, braking = 10;
    public float steeringLockDegrees = 28;

    [Header("Driver")]
    [Tooltip("Switch this off during a countdown. That lets go of the controls.")]
    public bool driving = true;
    [Tooltip("Anything but Dials takes the place of the four dials below.")]
    public Difficulty difficulty;
    [Range(0.1f, 1)] public float pace = 1;
    [Range(0, 1)] public float aggression = 0.5f;
    [Range(0, 1)] public float mistakes = 0;
    [Range(0, 1)] public float catchUp = 0;
    [Tooltip("Which of the driver's levels this is, from 0.")]
    public int level;
    [Tooltip("The other cars, with the player's first. Its own car may be among them.")]
    public List<Transform> rivals = new List<Transform>();

    // Where `lapcraft tune` stands the car. At first it is where the car begins.
    [NonSerialized] public Vector3 startPosition;
    [NonSerialized] public Quaternion startRotation;

    [Serializable]
    class Order { public bool reset = false; public int level = 0; public float steering = 0, pedal = 0; }

    // While tuning, the game runs up to this many times faster, in steps of the usual length.
    const float SpeedUp = 50;
    // A contact whose normal is nearer to upright than this is with the ground.
    const float GroundCosine = 0.7f;

    readonly byte[] received = new byte[4096];
    Rigidbody body;
    Rigidbody2D flatBody;
    WheelCollider[] wheels;
    ClientWebSocket socket;
    Vector3[] middle;
    bool closed, introduced, touching;
#if HAS_DRIVER
    public readonly ExportedAce driver = new ExportedAce();
    bool holdsControls;
#endif

    // The body's pose, since the transform's may be interpolated.
    Vector3 Position => body ? body.position : new Vector3(flatBody.position.x, flatBody.position.y, 0);
    float Heading => body ? body.rotation.eulerAngles.y : flatBody.rotation;

    (float, float) OnGround(Vector3 point) => (point.x, body ? point.z : point.y);

    void Start()
    {
        body = GetComponent<Rigidbody>();
        flatBody = GetComponent<Rigidbody2D>();
        bool wired = steering.GetPersistentEventCount() + pedal.GetPersistentEventCount() > 0;
        wheels = wired ? new WheelCollider[0] : GetComponentsInChildren<WheelCollider>();
        if (!body && !flatBody)
            Fail("Put it on the object that has the car's Rigidbody or Rigidbody2D.");
        else if (address != "")
            Link();
        else
#if HAS_DRIVER
            driver.MistakeSeed = UnityEngine.Random.Range(0, 1 << 24);
#else
            Fail("It has no driver yet. Set Address to what `lapcraft tune --port 9080` prints, and afterwards export the run with --to unity.");
#endif
    }

    void FixedUpdate()
    {
        if (socket != null) Exchange();
#if HAS_DRIVER
        else if (driving) Drive();
        else if (holdsControls) Apply(0, 0);
        holdsControls = driving;
#endif
    }

#if HAS_DRIVER
    void Drive()
    {
        driver.Level = level;
        if (difficulty == Difficulty.Dials)
            (driver.Pace, driver.Aggression, driver.Mistakes, driver.CatchUp) = (pace, aggression, mistakes, catchUp);
        else
            driver.SetDifficulty(difficulty - Difficulty.Easy);
        var others = rivals.Where(rival => rival && rival != transform).Select(rival => OnGround(rival.position));
        var (x, y) = OnGround(Position);
        var chosen = driver.Drive(Time.fixedTimeAsDouble, x, y, Heading, others.ToArray());
        Apply(chosen.Steering, chosen.Pedal);
    }
#endif

    // The front wheels steer and all of them drive. A pedal that opposes the motion brakes.
    void Apply(float turn, float push)
    {
        steering.Invoke(turn);
        pedal.Invoke(push);
        foreach (WheelCollider wheel in wheels)
        {
            bool brakes = Math.Sign(push) * wheel.rpm * wheel.radius * Math.PI / 30 < -1;
            bool front = Vector3.Dot(wheel.transform.position - transform.position, transform.forward) > 0;
            float torque = push * body.mass * wheel.radius / wheels.Length;
            wheel.steerAngle = front ? turn * steeringLockDegrees : 0;
            wheel.motorTorque = brakes ? 0 : torque * acceleration;
            wheel.brakeTorque = brakes ? Math.Abs(torque) * braking : 0;
        }
    }

    void Link()
    {
        if (!path || path.childCount < 2)
            Fail("Set Path to an object whose children, in order, lie along the middle of the road.");
        else if (roadWidth <= carWidth)
            Fail("Set Road Width, in the game's units. It must be more than Car Width.");
        else if (!address.StartsWith("ws://") || !address.Contains("?key="))
            Fail("Set Address to all that `lapcraft tune --port` prints, with its key: ws://127.0.0.1:9080/?key=KEY.");
        else
            try
            {
                socket = new ClientWebSocket();
                socket.ConnectAsync(new Uri(address), new CancellationTokenSource(10000).Token).Wait();
                middle = path.Cast<Transform>().Select(child => child.position).ToArray();
                float longest = middle.Zip(middle.Skip(1), (a, b) => (a - b).magnitude).Max();
                closed = (middle[0] - middle.Last()).magnitude < Math.Max(2 * roadWidth, longest);
                startPosition = transform.position;
                startRotation = transform.rotation;
                Application.runInBackground = true;
                Time.timeScale = SpeedUp;
            }
            catch (Exception)
            {
                Fail($"Cannot link to {address.Split('?')[0]}. Start `lapcraft tune --port` first, and check that the key is the one that it prints. To let a driver drive, clear Address.");
            }
    }

    // Tells Lapcraft of this step, waits for its answer, and obeys.
    void Exchange()
    {
        string answer = "";
        try
        {
            var message = new ArraySegment<byte>(Encoding.UTF8.GetBytes(Message()));
            socket.SendAsync(message, WebSocketMessageType.Text, true, CancellationToken.None).Wait();
            WebSocketReceiveResult part;
            do
            {
                part = socket.ReceiveAsync(new ArraySegment<byte>(received), CancellationToken.None).Result;
                answer += Encoding.UTF8.GetString(received, 0, part.Count);
            } while (!part.EndOfMessage);
        }
        catch (AggregateException)
        {
            Fail("The link broke.");
            return;
        }
        touching = false;
        if (answer == "")
        {
            Debug.Log($"Lapcraft has closed the link. {socket.CloseStatusDescription}");
            enabled = false;
            return;
        }
        Order order = JsonUtility.FromJson<Order>(answer);
        if (order.reset) Restart(order.level);
        Apply(order.steering, order.pedal);
    }

    string Message()
    {
        Vector3 at = Position;
        string text = Invariant($"{{\"time\": {Time.fixedTimeAsDouble:R}, \"x\": {at.x:R}, \"y\": {at.y:R}, \"heading\": {Heading:R}");
        text += (body ? Invariant($", \"z\": {at.z:R}") : "") + ", \"hit\": " + (touching || IsOffRoad() ? "true" : "false");
        if (introduced) return text + "}";
        introduced = true;
        var points = middle.Select(p => body ? Invariant($"[{p.x:R}, {p.y:R}, {p.z:R}]") : Invariant($"[{p.x:R}, {p.y:R}]"));
        text += Invariant($", \"track\": {{\"middle\": [{string.Join(", ", points)}], \"width\": {roadWidth:R}, \"closed\": {(closed ? "true" : "false")}") + "}";
        text += Invariant($", \"axes\": \"{(body ? "x,z" : "x,y")}\", \"scale\": {(body ? 1 : 4 / carLength):R}");
        return text + Invariant($", \"car_length\": {carLength:R}, \"car_width\": {carWidth:R}") + "}";
    }

    bool IsOffRoad()
    {
        for (int point = closed ? 0 : 1; point < middle.Length; point++)
        {
            Vector3 from = middle[(point + middle.Length - 1) % middle.Length], along = middle[point] - from;
            float share = Mathf.Clamp01(Vector3.Dot(Position - from, along) / Math.Max(Vector3.Dot(along, along), 1e-9f));
            var (x, y) = OnGround(Position - from - along * share);
            if (x * x + y * y <= roadWidth * roadWidth / 4) return false;
        }
        return true;
    }

    void OnCollisionEnter(Collision collision) => OnCollisionStay(collision);
    void OnCollisionStay(Collision collision) =>
        touching |= socket != null && collision.contacts.Any(contact => Math.Abs(contact.normal.y) < GroundCosine);
    void OnCollisionEnter2D(Collision2D collision) => touching = true;
    void OnCollisionStay2D(Collision2D collision) => touching = true;

    void Restart(int onLevel)
    {
        restarting.Invoke(level = onLevel);
        transform.SetPositionAndRotation(startPosition, startRotation);
        if (body)
        {
            body.position = startPosition;
            body.rotation = startRotation;
            body.angularVelocity = Vector3.zero;
        }
        else
        {
            flatBody.position = new Vector2(startPosition.x, startPosition.y);
            flatBody.rotation = startRotation.eulerAngles.z;
            flatBody.angularVelocity = 0;
        }
#if UNITY_6000_0_OR_NEWER
        if (body) body.linearVelocity = Vector3.zero; else flatBody.linearVelocity = Vector2.zero;
#else
        if (body) body.velocity = Vector3.zero; else flatBody.velocity = Vector2.zero;
#endif
        foreach (WheelCollider wheel in wheels) wheel.rotationSpeed = 0;
    }

    void OnDisable()
    {
        if (socket == null) return;
        socket.Dispose();
        socket = null;
        Time.timeScale = 1;
    }

    void Fail(string problem)
    {
        Debug.LogError("Lapcraft: " + problem, this);
        enabled = false;
    }
}
