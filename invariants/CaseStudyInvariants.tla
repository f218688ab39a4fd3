-------------------------- MODULE CaseStudyInvariants --------------------------
(* For `opencca-gpts`. Each is about the granules that no call is moving.        *)
EXTENDS CaseStudies

Settled == Granules \ {job.granule : job \in Values(jobs)}

\* @type: (Str, Int) => { action: Str, args: { table: Str, granule: Int }, owner: Str };
Access(table, g) ==
    [action |-> IF Grants(table, g) THEN "REACH" ELSE "FAULT", args |-> [table |-> table, granule |-> g],
     owner |-> gpts["first"][g]]

\* Under the second GPT, software reaches exactly the granules that the first gives to the Realm world.
OutOfStep == {Access("second", g) : g \in {s \in Settled : Grants("second", s) # (gpts["first"][s] = "realm")}}
GptsInStep == OutOfStep = {}

\* Under a shadow GPT, software reaches no granule that has been delegated, whenever that was.
Overgrants == {Access("shadow", g) : g \in {s \in Settled : Grants("shadow", s) /\ ~Grants("first", s)}}
ShadowGrantsNoDelegated == Overgrants = {}

GptAgrees == \A g \in Settled : (g \in delegated) = (gpts["first"][g] = "realm")
=============================================================================
