// What both ways of wiring a driver share: its timing, its rays and the car's speeds.
// Not run in Unity. The car faces its own +z, and the driver is exported with --axes x,z.

using UnityEngine;

[RequireComponent(typeof(Rigidbody), typeof(CarControls))]
public abstract class CarDriver : MonoBehaviour
{
    [Tooltip("What the rays meet.")]
    public LayerMask walls = Physics.DefaultRaycastLayers;

    double wait;

    protected abstract double PeriodS { get; }

    // Sets the controls, which then hold until the next decision.
    protected abstract void Decide(CarControls controls);

    protected void FixedUpdate()
    {
        if (wait < Time.fixedDeltaTime / 2)
        {
            Decide(GetComponent<CarControls>());
            wait = System.Math.Max(wait, -PeriodS) + PeriodS;
        }
        wait -= Time.fixedDeltaTime;
    }

    protected Rigidbody Body => GetComponent<Rigidbody>();

    // Without pitch or roll, which would put the rays into the ground.
    protected Quaternion Facing => Quaternion.Euler(0, Body.rotation.eulerAngles.y, 0);

#if UNITY_6000_0_OR_NEWER
    Vector3 Velocity => Body.linearVelocity;
#else
    Vector3 Velocity => Body.velocity;
#endif

    protected float Speed => Vector3.Dot(Velocity, Facing * Vector3.forward);

    // These two are positive to the right, the way that Unity's angles grow.
    protected float SidewaysSpeed => Vector3.Dot(Velocity, Facing * Vector3.right);
    protected float TurnRate => Body.angularVelocity.y;

    // From the driver's table of rays. A miss is -1.
    protected float[] Cast(float[] angles, float[] ranges, float[] ahead, float[] aside)
    {
        var distances = new float[angles.Length];
        for (int ray = 0; ray < angles.Length; ray++)
        {
            Vector3 from = Body.position + Facing * new Vector3(aside[ray], 0, ahead[ray]);
            Vector3 way = Facing * new Vector3(Mathf.Sin(angles[ray]), 0, Mathf.Cos(angles[ray]));
            RaycastHit hit;
            bool met = Physics.Raycast(from, way, out hit, ranges[ray], walls, QueryTriggerInteraction.Ignore);
            distances[ray] = met ? hit.distance : -1;
        }
        return distances;
    }
}
