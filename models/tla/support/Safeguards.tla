----------------------------- MODULE Safeguards -----------------------------
(* A safeguard is a protective step that a check can switch off. Each model's *)
(* manifest lists its safeguards.                                             *)

CONSTANT
    \* @type: Set(Str);
    Without

\* Under TLC, bridges/tlc/Safeguards.java notes the name, so that a misspelt one is refused.
\* @type: Str => Bool;
SafeguardIsAsked(safeguard) == TRUE

\* @type: Str => Bool;
On(safeguard) == SafeguardIsAsked(safeguard) /\ safeguard \notin Without
=============================================================================
