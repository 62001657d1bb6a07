// Writes a level's walls for `lapcraft train --track walls.json`. Not run in Unity.
// Put it on the parent of the walls' colliders, and choose "Dump walls" from its menu.

using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;
using static System.FormattableString;

public class DumpWalls : MonoBehaviour
{
    [Tooltip("The car, on the start line. Meshes are cut at its height.")]
    public Transform car;
    [Tooltip("Optional: its children, in order, lie along the way to drive.")]
    public Transform route;
    public float unitsPerMetre = 1;
    public string path = "walls.json";

    [ContextMenu("Dump walls")]
    public void Dump()
    {
        var walls = GetComponentsInChildren<BoxCollider>().Where(box => !box.isTrigger).Select(Outline)
            .Concat(GetComponentsInChildren<MeshCollider>().Where(mesh => !mesh.isTrigger).SelectMany(Cut));
        var parts = new List<string>
        {
            "\"engine\": \"Unity\"",
            Invariant($"\"units_per_metre\": {unitsPerMetre:R}"),
            "\"start\": " + Point(car.position),
            "\"walls\": [\n" + string.Join(",\n", walls) + "]",
        };
        if (route != null)
            parts.Add("\"route\": " + Line(route.Cast<Transform>().Select(child => child.position)));
        File.WriteAllText(path, "{" + string.Join(",\n", parts) + "}\n");
        Debug.Log("Wrote " + Path.GetFullPath(path));
    }

    static string Outline(BoxCollider box)
    {
        float[] x = { -1, 1, 1, -1, -1 }, z = { -1, -1, 1, 1, -1 };
        return Line(x.Select((_, i) => box.transform.TransformPoint(
            box.center + new Vector3(x[i] * box.size.x / 2, 0, z[i] * box.size.z / 2))));
    }

    // A segment for each triangle that the car's rays could meet. The mesh must be readable.
    IEnumerable<string> Cut(MeshCollider mesh)
    {
        var points = mesh.sharedMesh.vertices.Select(p => mesh.transform.TransformPoint(p)).ToArray();
        var corners = mesh.sharedMesh.triangles;
        float height = car.position.y;
        for (int first = 0; first < corners.Length; first += 3)
        {
            var ends = new List<Vector3>();
            for (int side = 0; side < 3; side++)
            {
                Vector3 a = points[corners[first + side]], b = points[corners[first + (side + 1) % 3]];
                if ((a.y > height) != (b.y > height))
                    ends.Add(a + (b - a) * ((height - a.y) / (b.y - a.y)));
            }
            if (ends.Count == 2)
                yield return "{\"a\": " + Point(ends[0]) + ", \"b\": " + Point(ends[1]) + "}";
        }
    }

    static string Line(IEnumerable<Vector3> points) => "[" + string.Join(", ", points.Select(Point)) + "]";

    static string Point(Vector3 p) => Invariant($"[{p.x:F4}, 0, {p.z:F4}]");
}
