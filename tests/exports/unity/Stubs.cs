// Just enough of Unity and Sentis for examples/unity and the exported component, from their manuals.
// The world is flat: a rotation is a yaw, clockwise from +z as seen from above.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 zero => new Vector3();
        public float magnitude => (float)Math.Sqrt(Dot(this, this));
        public static Vector3 forward => new Vector3(0, 0, 1);
        public static Vector3 right => new Vector3(1, 0, 0);
        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float k) => new Vector3(a.x * k, a.y * k, a.z * k);
    }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
        public static Vector2 zero => new Vector2();
    }

    public struct Quaternion
    {
        float yaw;
        public static Quaternion Euler(float x, float y, float z) => new Quaternion { yaw = y };
        public Vector3 eulerAngles => new Vector3(0, (yaw % 360 + 360) % 360, 0);
        public static Vector3 operator *(Quaternion q, Vector3 v)
        {
            float sin = (float)Math.Sin(q.yaw * Math.PI / 180), cos = (float)Math.Cos(q.yaw * Math.PI / 180);
            return new Vector3(v.x * cos + v.z * sin, v.y, v.z * cos - v.x * sin);
        }
    }

    public static class Mathf
    {
        public static float Sin(float f) => (float)Math.Sin(f);
        public static float Clamp01(float value) => Math.Min(Math.Max(value, 0), 1);
        public static float Cos(float f) => (float)Math.Cos(f);
    }

    public class Object { public static implicit operator bool(Object exists) => exists != null; }

    public class Component : Object
    {
        public static readonly List<Component> All = new List<Component>();
        public Transform transform;
        public GameObject gameObject = new GameObject();
        protected Component() { All.Add(this); }
        public T GetComponent<T>() => All.OfType<T>().FirstOrDefault();
        public T[] GetComponentsInChildren<T>() => All.OfType<T>().ToArray();
    }

    public class Transform : Object, IEnumerable
    {
        public Vector3 position;
        public Quaternion rotation;
        public readonly List<Transform> Children = new List<Transform>();
        public Vector3 TransformPoint(Vector3 p) => position + rotation * p;
        public int childCount => Children.Count;
        public Vector3 forward => rotation * Vector3.forward;
        public void SetPositionAndRotation(Vector3 to, Quaternion turn) { position = to; rotation = turn; }
        public IEnumerator GetEnumerator() => Children.GetEnumerator();
    }

    public class MonoBehaviour : Component { public bool enabled = true; }
    public class GameObject { public int layer; }
    public class Collider : Component { public bool isTrigger; public Rigidbody attachedRigidbody; }
    public class TextAsset { public string text; }

    public class Rigidbody : Component
    {
        public Vector3 position, velocity, angularVelocity;
        public Quaternion rotation;
        public float mass = 1000;
    }

    public class Rigidbody2D : Component { public Vector2 position, velocity; public float rotation, angularVelocity; }
    public class WheelCollider : Collider { public float radius, rpm, rotationSpeed, steerAngle, motorTorque, brakeTorque; }
    public struct ContactPoint { public Vector3 normal; }
    public class Collision { public ContactPoint[] contacts; }
    public class Collision2D { }

    public struct LayerMask
    {
        int bits;
        public static implicit operator int(LayerMask mask) => mask.bits;
        public static implicit operator LayerMask(int bits) => new LayerMask { bits = bits };
    }

    public struct RaycastHit
    {
        public float distance;
        public Collider collider;
        public Rigidbody rigidbody => collider.attachedRigidbody;
    }

    public enum QueryTriggerInteraction { UseGlobal, Ignore, Collide }

    public static class Physics
    {
        public const int DefaultRaycastLayers = -5;
        // The ends of each upright face.
        public static readonly Dictionary<Collider, Vector3[]> Faces = new Dictionary<Collider, Vector3[]>();

        // In no particular order.
        public static RaycastHit[] RaycastAll(Vector3 origin, Vector3 direction,
            float maxDistance, int layerMask, QueryTriggerInteraction queryTriggerInteraction)
        {
            var hits = new List<RaycastHit>();
            foreach (var face in Faces.Where(each => (layerMask & (1 << each.Key.gameObject.layer)) != 0))
            {
                Vector3 along = face.Value[1] - face.Value[0], to = face.Value[0] - origin;
                float distance = Cross(to, along) / Cross(direction, along);
                float share = Cross(to, direction) / Cross(direction, along);
                if (distance >= 0 && distance <= maxDistance && share >= 0 && share <= 1)
                    hits.Add(new RaycastHit { distance = distance, collider = face.Key });
            }
            return hits.ToArray();
        }

        static float Cross(Vector3 a, Vector3 b) => a.x * b.z - a.z * b.x;
    }

    public static class JsonUtility
    {
        public static T FromJson<T>(string json)
        {
            var words = Regex.Matches(json, @"""(\\.|[^""])*""|[{}\[\]]|[-+.\w]+");
            return (T)Read(new Queue<string>(words.Cast<Match>().Select(word => word.Value)), typeof(T));
        }

        // With no type, it passes over a value.
        static object Read(Queue<string> words, Type type)
        {
            string word = words.Dequeue();
            if (word == "[")
            {
                var items = new ArrayList();
                while (words.Peek() != "]") items.Add(Read(words, type?.GetElementType()));
                words.Dequeue();
                return type == null ? null : items.ToArray(type.GetElementType());
            }
            if (word != "{")
                return type == null ? null : Convert.ChangeType(word.Trim('"'), type, CultureInfo.InvariantCulture);
            object made = Activator.CreateInstance(type);
            while ((word = words.Dequeue()) != "}")
            {
                var field = type.GetField(word.Trim('"'));
                object value = Read(words, field?.FieldType);
                if (field != null) field.SetValue(made, value);
            }
            return made;
        }
    }

    public static class Time { public static double fixedTimeAsDouble; public static float fixedDeltaTime, timeScale; }
    public static class Application { public static bool runInBackground; }
    public static class Random { public static int Range(int minInclusive, int maxExclusive) => minInclusive; }

    public static class Debug
    {
        public static void Log(object message) { }
        public static void LogError(object message, Object context) => Console.Error.WriteLine(message);
    }

    public class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class RequireComponent : Attribute { public RequireComponent(Type one, Type two) { } }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T>
    {
        Action<T> listeners;
        public void AddListener(Action<T> call) => listeners += call;
        public int GetPersistentEventCount() => 0;
        public void Invoke(T value) => listeners?.Invoke(value);
    }
}

namespace Unity.InferenceEngine
{
    public class Model { }
    public class ModelAsset { }
    public enum BackendType { GPUCompute, GPUPixel, CPU }
    public static class ModelLoader { public static Model Load(ModelAsset modelAsset) => new Model(); }
    public struct TensorShape { public TensorShape(int d1, int d0) { } }
    public abstract class Tensor : IDisposable { public void Dispose() { } }

    public class Tensor<T> : Tensor
    {
        readonly T[] values;
        public Tensor(TensorShape shape, T[] srcData) { values = srcData.ToArray(); }
        public T[] DownloadToArray() => values.ToArray();
    }

    // It prints its inputs, and reads back the outputs that the test gets from onnxruntime.
    public class Worker : IDisposable
    {
        public Worker(Model model, BackendType backendType) { }
        public void Dispose() { }
        public void Schedule() => Console.WriteLine("schedule");

        public void SetInput(string name, Tensor input)
        {
            var values = ((Tensor<float>)input).DownloadToArray();
            Console.WriteLine($"input {name} " + string.Join(" ", values.Select(Scene.Text)));
        }

        public Tensor PeekOutput(string name)
        {
            Console.WriteLine($"output {name}");
            return new Tensor<float>(new TensorShape(), Scene.Numbers(Console.ReadLine().Split(' ')));
        }
    }
}
