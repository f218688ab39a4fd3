-------------------------------- MODULE RmmCore --------------------------------
(* Who owns each granule in `rmm`, and who can reach it, without table walks.   *)
(* A Realm is the granule of its RD. Addresses and RIPAS are left out, so a     *)
(* Realm can reach each of its pages for as long as it has it.                  *)
EXTENDS Integers, Gpt, Safeguards, Toolkit

CONSTANTS
    \* @type: Set(Int);
    Granules,
    \* @type: Set(Int);
    Vmids

VARIABLES
    \* The GPT.
    \* @type: Int -> Str;
    protection,
    \* The RMM's record. An OBJECT is a table, a REC or an auxiliary granule.
    \* @type: Int -> Str;
    state,
    \* The Realm that each RD, OBJECT and DATA granule belongs to.
    \* @type: Int -> Int;
    owner,
    \* For each Realm.
    \* @type: Int -> Int;
    vmid,
    \* The protected translations that tables or a TLB can give. Hardware knows only the VMID.
    \* @type: Set({ vmid: Int, granule: Int });
    translations,
    \* A label that no step reads: the Realm whose secret each granule holds.
    \* @type: Int -> Int;
    secret

vars == <<protection, state, owner, vmid, translations, secret>>

Nobody == -1
\* A destroyed Realm's secret belongs to no later Realm, even one with the same RD.
Departed == -2

Realms == {g \in Granules : state[g] = "RD"}

\* @type: (Int, Str) => Set(Int);
Owned(rd, kind) == {g \in Granules : owner[g] = rd /\ state[g] = kind}

\* @type: (Int -> a, Set(Int), a) => (Int -> a);
With(map, granules, value) == TLCEval([g \in Granules |-> IF g \in granules THEN value ELSE map[g]])

\* The Host or the Secure world, or the RMM or a Realm's unprotected half on their behalf.
\* @type: Int => Bool;
OutsideReaches(g) == \E pas \in SpacesOf("secure") : Permits(protection[g], pas)

\* @type: (Int, Int) => Bool;
RealmReaches(rd, g) == [vmid |-> vmid[rd], granule |-> g] \in translations /\ Permits(protection[g], "realm")

Init ==
    /\ protection = TLCEval([g \in Granules |-> "ns"])
    /\ state = TLCEval([g \in Granules |-> "UNDELEGATED"])
    /\ owner = TLCEval([g \in Granules |-> Nobody])
    /\ vmid = owner /\ secret = owner
    /\ translations = {}

-------------------------------------------------------------------------------

\* @type: Int => Bool;
Delegate(g) ==
    LET el3 == Transition(protection[g], "realm", "delegate") IN
    /\ state[g] = "UNDELEGATED" /\ (On("heed_el3_refusal") => el3.ok)
    /\ protection' = [protection EXCEPT ![g] = el3.gpi]
    /\ state' = [state EXCEPT ![g] = "DELEGATED"]
    /\ secret' = [secret EXCEPT ![g] = Nobody]
    /\ UNCHANGED <<owner, vmid, translations>>

\* @type: Int => Bool;
Undelegate(g) ==
    /\ On("undelegate_only_unused") => state[g] = "DELEGATED"
    /\ protection' = [protection EXCEPT ![g] = Transition(@, "realm", "undelegate").gpi]
    /\ state' = [state EXCEPT ![g] = "UNDELEGATED"]
    /\ UNCHANGED <<owner, vmid, translations, secret>>

\* @type: Int => Bool;
SecureTransition(g) ==
    /\ \E direction \in {"delegate", "undelegate"} :
          protection' = [protection EXCEPT ![g] = Transition(@, "secure", direction).gpi]
    /\ UNCHANGED <<state, owner, vmid, translations, secret>>

Unused == {g \in Granules : state[g] = "DELEGATED"}

\* @type: Int => Bool;
CreateRealm(rd) ==
    \E roots \in SUBSET (Unused \ {rd}), id \in Vmids :
        /\ On("unique_vmid") => \A other \in Realms : vmid[other] # id
        /\ state' = [With(state, roots, "OBJECT") EXCEPT ![rd] = "RD"]
        /\ owner' = With(owner, roots \union {rd}, rd)
        /\ vmid' = [vmid EXCEPT ![rd] = id]
        /\ UNCHANGED <<protection, translations, secret>>

\* @type: Int => Bool;
DestroyRealm(rd) ==
    LET freed == {rd} \union Owned(rd, "OBJECT") IN
    /\ On("tables_keep_realm_live") => Owned(rd, "DATA") = {}
    /\ state' = With(state, freed, "DELEGATED")
    /\ owner' = With(owner, freed, Nobody)
    /\ vmid' = [vmid EXCEPT ![rd] = Nobody]
    /\ secret' = With(secret, {g \in Granules : secret[g] = rd}, Departed)
    /\ UNCHANGED <<protection, translations>>

\* RTT_CREATE and REC_CREATE.
\* @type: Int => Bool;
CreateObjects(rd) ==
    \E objects \in SUBSET Unused :
        /\ state' = With(state, objects, "OBJECT")
        /\ owner' = With(owner, objects, rd)
        /\ UNCHANGED <<protection, vmid, translations, secret>>

\* RTT_DESTROY, RTT_FOLD and REC_DESTROY.
\* @type: Int => Bool;
DestroyObjects(rd) ==
    \E objects \in SUBSET Owned(rd, "OBJECT") :
        /\ state' = With(state, objects, "DELEGATED")
        /\ owner' = With(owner, objects, Nobody)
        /\ UNCHANGED <<protection, vmid, translations, secret>>

\* DATA_CREATE. With `g` for its own source, it is DATA_CREATE_UNKNOWN.
\* @type: (Int, Int) => Bool;
CreateData(rd, g) ==
    /\ state[g] = "DELEGATED" \/ (state[g] = "DATA" /\ ~On("data_must_be_unused"))
    /\ \E source \in Granules :
          /\ On("source_must_be_non_secure") => source = g \/ Permits(protection[source], "ns")
          /\ secret' = [secret EXCEPT ![g] = secret[source]]
    /\ state' = [state EXCEPT ![g] = "DATA"]
    /\ owner' = [owner EXCEPT ![g] = rd]
    /\ translations' = translations \union {[vmid |-> vmid[rd], granule |-> g]}
    /\ UNCHANGED <<protection, vmid>>

\* @type: (Int, Int) => Bool;
DestroyData(rd, g) ==
    /\ state[g] = "DATA" /\ owner[g] = rd
    /\ state' = [state EXCEPT ![g] = "DELEGATED"]
    /\ owner' = [owner EXCEPT ![g] = Nobody]
    /\ translations' = {t \in translations : t # [vmid |-> vmid[rd], granule |-> g] \/ ~On("invalidate_on_unmap")}
    /\ secret' = [secret EXCEPT ![g] = IF On("scrub_on_data_destroy") THEN Nobody ELSE @]
    /\ UNCHANGED <<protection, vmid>>

\* A store of the Realm's, or the RMM's answer to one of its calls.
\* @type: (Int, Int) => Bool;
RealmWrite(rd, g) ==
    /\ RealmReaches(rd, g)
    /\ \E label \in {rd, Nobody} : secret' = [secret EXCEPT ![g] = label]
    /\ UNCHANGED <<protection, state, owner, vmid, translations>>

\* @type: Int => Bool;
OutsideWrite(g) ==
    /\ OutsideReaches(g)
    /\ secret' = [secret EXCEPT ![g] = Nobody]
    /\ UNCHANGED <<protection, state, owner, vmid, translations>>

\* `Did` ends each step, with its name and granule. A refinement passes one that announces nothing.
\* @type: ((Str, Int) => Bool) => Bool;
Steps(Did(_, _)) ==
    \/ \E g \in Granules :
          \/ Delegate(g) /\ Did("GRANULE_DELEGATE", g)
          \/ Undelegate(g) /\ Did("GRANULE_UNDELEGATE", g)
          \/ SecureTransition(g) /\ Did("SECURE_TRANSITION", g)
          \/ OutsideWrite(g) /\ Did("OUTSIDE_WRITE", g)
    \/ \E rd \in Unused : CreateRealm(rd) /\ Did("REALM_CREATE", rd)
    \/ \E rd \in Realms :
          \/ DestroyRealm(rd) /\ Did("REALM_DESTROY", rd)
          \/ CreateObjects(rd) /\ Did("OBJECTS_CREATE", rd)
          \/ DestroyObjects(rd) /\ Did("OBJECTS_DESTROY", rd)
          \/ \E g \in Granules :
                \/ CreateData(rd, g) /\ Did("DATA_CREATE", g)
                \/ DestroyData(rd, g) /\ Did("DATA_DESTROY", g)
                \/ RealmWrite(rd, g) /\ Did("REALM_WRITE", g)

\* @type: (Str, Int) => Bool;
Announced(action, g) == Announce([action |-> action, args |-> [granule |-> g]])

Next == Steps(Announced)

-------------------------------------------------------------------------------
\* Isolation

\* Whoever can read a granule finds no secret there but their own.
Confidentiality ==
    \A g \in Granules :
        /\ OutsideReaches(g) => secret[g] = Nobody
        /\ \A rd \in Realms : RealmReaches(rd, g) => secret[g] \in {Nobody, rd}

\* Only its Realm reaches a page, and nobody reaches the RMM's own granules.
ExclusiveAccess ==
    \A g \in Granules :
        /\ OutsideReaches(g) => state[g] = "UNDELEGATED"
        /\ \A rd \in Realms : RealmReaches(rd, g) => state[g] = "DATA" /\ owner[g] = rd

-------------------------------------------------------------------------------
\* The inductive invariant. Each variable first appears with the set that it is drawn from.

Inductive ==
    /\ state \in [Granules -> {"UNDELEGATED", "DELEGATED", "RD", "OBJECT", "DATA"}]
    /\ owner \in [Granules -> Realms \union {Nobody}]
    /\ \A g \in Granules :
          /\ owner[g] = Nobody <=> state[g] \in {"UNDELEGATED", "DELEGATED"}
          /\ state[g] = "RD" => owner[g] = g
    /\ vmid \in [Granules -> Vmids \union {Nobody}]
    /\ \A g \in Granules : vmid[g] # Nobody <=> state[g] = "RD"
    /\ \A a, b \in Realms : vmid[a] = vmid[b] => a = b
    /\ translations = {[vmid |-> vmid[owner[g]], granule |-> g] : g \in {h \in Granules : state[h] = "DATA"}}
    /\ secret \in [Granules -> Realms \union {Nobody}]
    /\ \A g \in Granules : secret[g] # Nobody => state[g] = "DATA" /\ secret[g] = owner[g]
    /\ protection \in [Granules -> {"ns", "secure", "realm"}]
    /\ \A g \in Granules : protection[g] = "realm" <=> state[g] # "UNDELEGATED"

\* A page is taken back while every VMID has a Realm with a secret.
Witness ==
    /\ \A id \in Vmids : \E rd \in Realms, g \in Granules : vmid[rd] = id /\ secret[g] = rd
    /\ \E g \in Granules : state[g] = "DATA" /\ state'[g] = "DELEGATED"
=============================================================================
