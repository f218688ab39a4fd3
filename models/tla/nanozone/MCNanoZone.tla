------------------------------ MODULE MCNanoZone ------------------------------
EXTENDS NanoZoneInvariants

CONSTANTS
    \* The prepared states, by their names in NanoZone.
    \* @type: Set(Str);
    From,
    \* How many changes follow set-up. With 0 the search runs until there is no new state.
    \* @type: Int;
    Depth,
    \* @type: Set(Str);
    Issued,
    \* The cores that act, and with them the threads that the kernel resumes.
    \* @type: Set(Int);
    Actors,
    \* The domains and the pages that moves name.
    \* @type: Set(Int);
    Domains,
    \* @type: Set(Str);
    Targets,
    \* How many registers the kernel changes on a core before it resumes a thread there.
    \* @type: Int;
    Tampers

VARIABLES
    \* What is left of set-up.
    \* @type: Seq($move);
    script,
    \* @type: Int;
    depth

\* @type: Str => Set($move);
Moves(name) ==
    CASE name \in {"LOAD_REVOKE", "LOAD_INVALIDATE", "LOAD_VERIFY", "END_PROCESS"} -> {OnCore(name, Nobody)}
      [] name \in {"STORE_SECRET", "LEAVE", "INTERRUPT", "ZONE_DELEGATE", "RESERVE_SLOT"} ->
            {OnCore(name, core) : core \in Actors}
      [] name \in {"ENTER", "FREE", "FORGE_RECORD", "KERNEL_TRAP", "RETURN"} ->
            {OnDomain(name, core, d) : core \in Actors, d \in Domains}
      [] name = "WRITE" ->
            {[OnCore(name, agent) EXCEPT !.page = page] : agent \in Actors \union {Smmu}, page \in Targets}
      [] name = "ZONE_CHECK" ->
            {[OnCore(name, core) EXCEPT !.zone = z, !.gigabyte = g, !.whole = w] :
                core \in Actors, z \in 1..2, g \in 1..2, w \in BOOLEAN}
      [] name = "DELEGATE_ELSEWHERE" -> {[OnCore(name, Nobody) EXCEPT !.page = page] : page \in Targets}
      [] name = "ALLOCATE" -> {[OnDomain(name, core, d) EXCEPT !.zone = z] : core \in Actors, d \in Domains, z \in 1..2}
      [] name = "MAP" ->
            {[OnCore(name, Nobody) EXCEPT !.page = page, !.what = w] : page \in Targets, w \in {"data", "executable"}}
      [] name = "REMAP" -> {[OnDomain(name, Nobody, d) EXCEPT !.what = w] : d \in Domains, w \in {"indexes", "address"}}
      [] name = "TAMPER" -> {[OnCore(name, core) EXCEPT !.what = w] : core \in Actors, w \in DOMAIN Restored}
      [] name = "RESUME" -> {[OnCore(name, core) EXCEPT !.thread = t] : core \in Actors, t \in Actors}
      [] name = "BACK_UP" ->
            {[OnCore(name, core) EXCEPT !.what = v, !.target = f] : core \in Actors, v \in Variables, f \in Functions}
      [] name = "CALL" ->
            {[OnDomain(name, core, d) EXCEPT !.target = f, !.index = i] :
                core \in Actors, d \in Domains, f \in Functions, i \in 0..PimSize + 1}
      [] name = "RUN_INSTRUCTION" ->
            {[OnDomain(name, core, d) EXCEPT !.what = w] : core \in Actors, d \in Domains, w \in DOMAIN Scanned}

\* The repaired design always refuses some moves, so each of those is tried along with its nearest one.
\* @type: Str => Set(Str);
Companions(name) ==
    CASE name = "ENTER" -> {"FORGE_RECORD", "RETURN", "RUN_INSTRUCTION"}
      [] name = "INTERRUPT" -> {"KERNEL_TRAP"}
      [] name = "MAP" -> {"REMAP"}
      [] OTHER -> {}

Tried == Issued \union UNION {Companions(name) : name \in Issued}
AllMoves == UNION {Moves(name) : name \in Tried}

Init == nano = Boot /\ depth = 0 /\ \E name \in From : script = Script(name)

SetUp ==
    /\ script # <<>>
    /\ Assert(Possible(nano, Head(script)) /\ Outcome(nano, Head(script)).failed = {}, "a move of honest use is refused")
    /\ script' = Tail(script)
    /\ UNCHANGED depth
    /\ Happens(Head(script), Outcome(nano, Head(script)), TRUE)

\* @type: Set($move) => Bool;
OneOf(moves) ==
    /\ UNCHANGED script
    /\ \E c \in moves :
          /\ Possible(nano, c)
          /\ c.name = "TAMPER" => Cardinality(CoreOf(nano, c.core).tampered) < Tampers
          /\ \E reply \in {Outcome(nano, c)} :
                /\ depth' = IF Depth = 0 \/ reply.next = nano THEN depth ELSE depth + 1
                /\ Happens(c, reply, FALSE)

Search == script = <<>> /\ (Depth = 0 \/ depth < Depth) /\ (OneOf(AllMoves) \/ OneOf(AddedCalls(nano)))

Next == SetUp \/ Search
=============================================================================
