------------------------------- MODULE MCPortal -------------------------------
EXTENDS PortalInvariants

CONSTANTS
    \* The prepared states, by their names in PortalScripts.
    \* @type: Set(Str);
    From,
    \* How many changes follow set-up. With 0 the search runs until there is no new state.
    \* @type: Int;
    Depth,
    \* @type: Set(Str);
    Issued,
    \* The Realms that make calls or are named in them, the locations named, and the VMIDs given out.
    \* @type: Set(Int);
    Actors,
    \* @type: Set(Str);
    Targets,
    \* @type: Set(Int);
    Vmids

VARIABLES
    \* What is left of set-up.
    \* @type: Seq($request);
    script,
    \* @type: Int;
    depth

\* @type: (Str, Set(Int)) => Set($request);
RealmRequests(name, realms) ==
    CASE name \in {"REALM_DESTROY", "RMI_CREATE_Q", "REC_EXIT", "SECURE_INTERRUPT", "SECURE_RETURN"} ->
            {Of(name, r) : r \in realms}
      [] name = "REALM_CREATE" ->
            {[Of(name, r) EXCEPT !.vmid = v, !.genuine = g] : r \in realms, v \in Vmids, g \in BOOLEAN}
      [] name = "REC_ENTER" -> {OnPage(name, r, page) : r \in realms, page \in Targets \union {""}}
      [] name \in {"DATA_CREATE", "MAP_UNPROTECTED", "UNMAP_UNPROTECTED", "RMI_ATTACH_DEV", "QUEUE_WRITE"} ->
            {OnPage(name, r, page) : r \in realms, page \in Targets}
      [] name \in {"RSI_SET_PORTAL", "RSI_MAP_REQUEST"} ->
            {[OnPage(name, r, page) EXCEPT !.device = d] : r \in realms, page \in Targets, d \in Devices}
      [] name = "RSI_ATTACH_DEV" ->
            {OnDevice(name, r, d) : r \in realms, d \in (Devices \union {"smmu"}) \intersect Targets}
      [] name \in {"RSI_DEV_MNG_ATTACH", "RSI_DEV_MNG_DETACH"} -> {OnDevice(name, r, d) : r \in realms, d \in Devices}
      [] name = "RSI_DEV_MNG_DONE" -> {OnDevice(name, r, d) : r \in realms \union {System}, d \in Devices}

\* @type: Str => Set($request);
Requests(name) ==
    CASE name \in {"DATA_DESTROY", "SECURE_DELEGATE", "SECURE_UNDELEGATE", "HOST_UNMAP"} ->
            {OnPage(name, Nobody, page) : page \in Targets}
      [] name \in HandoverSteps \union {"DMA_ISSUE", "DMA_LAND", "HOST_BYPASS", "RMI_DETACH_DEV"} ->
            {OnDevice(name, Nobody, d) : d \in Devices}
      [] name = "HOST_MAP" -> {[OnPage(name, Nobody, page) EXCEPT !.device = d] : page \in Targets, d \in Devices}
      [] name \in {"SYSTEM_CHECK", "SYSTEM_MAP"} -> {ForVmid(name, v) : v \in Realms \union Vmids \union {HostVmid}}
      [] OTHER -> RealmRequests(name, Actors)

\* The repaired design always refuses these two, so each is tried along with its nearest call.
Tried == Issued \union When("HOST_MAP" \in Issued, "HOST_BYPASS")
                \union When("RSI_MAP_REQUEST" \in Issued, "QUEUE_WRITE")
Calls == UNION {Requests(name) : name \in Tried \ {"WRITE", "SUBMIT"}}

\* An access that faults changes nothing, and one that does not has the same effect by any way of its actor.
\* @type: Str => Set({ agent: Int, via: Str });
DistinctWays(page) ==
    LET ways == WaysTo(soc, page)
        outside == {way \in ways : ~Runs(soc, way.agent)}
        first == CHOOSE way \in outside : \A other \in outside : way.agent <= other.agent
    IN  IF outside = {} THEN ways ELSE (ways \ outside) \union {first}

Accesses ==
    (IF "WRITE" \notin Issued THEN {}
     ELSE UNION {{Access("WRITE", way.agent, way.via, page) : way \in DistinctWays(page)} : page \in Targets})
    \union
    (IF "SUBMIT" \notin Issued THEN {}
     ELSE UNION {{[Access("SUBMIT", way.agent, way.via, page) EXCEPT !.device = d, !.op = op] :
                     way \in DistinctWays(d), op \in {"load", "store"}, page \in Targets \ {d}} : d \in Devices})

Init == soc = Boot /\ depth = 0 /\ \E name \in From : script = Script(name)

SetUp ==
    /\ script # <<>>
    /\ Assert(Possible(soc, Head(script)) /\ Outcome(soc, Head(script)).failed = {},
              "a request of honest use is refused")
    /\ script' = Tail(script)
    /\ UNCHANGED depth
    /\ Happens(Head(script), Outcome(soc, Head(script)), TRUE)

Searching == script = <<>> /\ (Depth = 0 \/ depth < Depth)

\* @type: Set($request) => Bool;
OneOf(requests) ==
    /\ UNCHANGED script
    /\ \E c \in requests :
          /\ Possible(soc, c)
          /\ \E answer \in {Outcome(soc, c)} :
                /\ depth' = IF Depth = 0 \/ answer.next = soc THEN depth ELSE depth + 1
                /\ Happens(c, answer, FALSE)

Search == Searching /\ (OneOf(Calls \union Accesses) \/ OneOf(AddedCalls(soc)))

Next == SetUp \/ Search

(* Fairness to a step that the bounds leave out would rule out every behaviour that *)
(* needs it, and so pass. Leaving one out makes RequestsComplete fail instead.      *)
\* @type: Set($request) => Set($request);
Effective(requests) == {c \in requests \intersect Calls : Searching /\ Possible(soc, c) /\ Outcome(soc, c).failed = {}}

\* @type: Set($request) => Bool;
Made(requests) == \E c \in Effective(requests) : soc' = Outcome(soc, c).next

\* Strong fairness, spelt out because the default TLC is not to be trusted with ENABLED.
Fairness ==
    /\ <>[](script = <<>>)
    /\ \A d \in Devices :
          /\ <>[](Effective(NextInTransfer(d)) = {}) \/ []<><<Made(NextInTransfer(d))>>_soc
          /\ <>[](Effective(EntryForTransfer(d)) = {}) \/ []<><<Made(EntryForTransfer(d))>>_soc

RequestsComplete == Fairness => EveryRequestEnds
=============================================================================
