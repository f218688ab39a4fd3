----------------------------- MODULE Safeguards -----------------------------
(* A safeguard is a protective step that a check can switch off. Each model's *)
(* manifest lists its safeguards.                                             *)

CONSTANT
    \* @type: Set(Str);
    Without

\* @type: Str => Bool;
On(safeguard) == safeguard \notin Without
=============================================================================
