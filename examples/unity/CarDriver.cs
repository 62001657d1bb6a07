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
    protected float YawRate => Body.angularVelocity.y;

    protected float Cast(float ahead, float right, float rightDegrees, float range)
    {
        Vector3 from = Body.position + Facing * new Vector3(right, 0, ahead);
        Vector3 way = Facing * Quaternion.Euler(0, rightDegrees, 0) * Vector3.forward;
        RaycastHit hit;
        return Physics.Raycast(from, way, out hit, range, walls, QueryTriggerInteraction.Ignore)
            ? hit.distance
            : range;
    }
}
