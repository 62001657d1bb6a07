// Where your car meets these components. Not run in Unity.
// Have the car's script read these two instead of the player's input. Then a player's script, or an
// exported driver, can set them.

using UnityEngine;

public class CarControls : MonoBehaviour
{
    [Tooltip("With your game's own sign, which `lapcraft car fit` finds.")]
    [Range(-1, 1)] public float steering;
    [Tooltip("Positive accelerates; negative brakes, and then reverses.")]
    [Range(-1, 1)] public float pedal;
}
