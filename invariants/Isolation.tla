------------------------------ MODULE Isolation ------------------------------
(* What isolation means, in any model. An observation is a read that someone  *)
(* could make in the current state:                                           *)
(*   realm     the Realm that reads, or Nobody for the Host, the Secure world *)
(*             and devices                                                    *)
(*   word      what comes back, labelled with the Realm that wrote it         *)
(*   promised  what a Realm is entitled to find there, or AnyWord             *)
EXTENDS Hardware

AnyWord == Public("any")

\* Nobody else observes a Realm's data.
\* @type: { realm: Int, word: $word, a } => Bool;
IsLeak(observation) == observation.word.owner \notin {Nobody, observation.realm}

\* A Realm observes no change that it did not make or ask for.
\* @type: { word: $word, promised: $word, a } => Bool;
IsTampered(observation) == observation.promised \notin {AnyWord, observation.word}
=============================================================================
