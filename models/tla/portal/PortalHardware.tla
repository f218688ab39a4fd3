----------------------------- MODULE PortalHardware -----------------------------
(* What the cores, the SMMU and the devices let through, and how the Monitor      *)
(* changes the two GPTs. Every cache is as generous as Tlb.tla allows.            *)
EXTENDS PortalState

\* LandedOn is written out for this many.
ASSUME FewDevices == Cardinality(Devices) <= 3

\* The attacker has written to a table or a register, so it says whatever suits them.
\* @type: ($soc, Set(Str)) => Bool;
Forged(m, places) == places \intersect DOMAIN m.memory # {}

\* @type: ($soc, Str, Str) => Str;
GpiIn(m, table, page) == Get(IF table = "normal" THEN m.normal ELSE m.portal, page, "ns")

\* An SMMU has one GPT base, whatever the stream (6.8).
\* @type: ($soc, Int) => Str;
TableOf(m, unit) ==
    CASE unit = Smmu -> "portal"
      [] unit = OtherDevice -> IF On("normal_gpt_for_other_devices") THEN "normal" ELSE "portal"
      [] OTHER -> CoreOf(m, unit).table

\* @type: ($soc, Int, Str) => Set(Str);
GpisSeen(m, unit, page) ==
    {GpiIn(m, TableOf(m, unit), page)} \union StaleValues(m.staleGpis, [unit |-> unit, page |-> page])

\* @type: ($soc, Int, Str, Str) => Bool;
PassesGpc(m, unit, page, pas) ==
    \/ \E gpi \in GpisSeen(m, unit, page) : Permits(gpi, pas)
    \/ unit \in Cores /\ Forged(m, {"cpu_gpts", "cpu_gpc"})
    \/ unit \notin Cores /\ (Forged(m, {"device_gpt", "device_gpc"}) \/ ~On("device_gpc"))

-------------------------------------------------------------------------------
(* An access has an agent, a page and a `via`: the half of a Realm's addresses, *)
(* or else the address space. The SMMU as an agent is a Secure stream.          *)

\* @type: ($soc, Int) => Int;
ActorOn(m, agent) == IF Runs(m, agent) THEN agent ELSE Nobody

\* A Realm that drives a device through its unprotected half has been lent it, and acts for the Host.
\* @type: (Int, Str) => Int;
DriverOn(agent, via) == IF via = "protected" THEN agent ELSE Nobody

\* A genuine System Realm runs its vendor's code, and makes no access that the attacker chooses.
\* @type: ($soc, Int) => Set(Str);
ViasOf(m, agent) ==
    CASE agent = OtherDevice -> {"ns"}
      [] Runs(m, agent) -> IF m.realms[agent].genuine THEN {} ELSE {"protected", "unprotected"}
      [] OTHER -> SpacesOf("secure")

\* @type: ($soc, Int, Str, Str) => Set(Str);
Stage2Spaces(m, realm, via, page) ==
    {e.pas : e \in {e \in m.stage2 : e.realm = realm /\ e.page = page /\ e.via = via}}
    \union IF via = "unprotected" THEN {}
           ELSE StaleValues(m.staleStage2, [vmid |-> m.realms[realm].vmid, page |-> page])

\* @type: ($soc, Int, Str, Str) => Bool;
Reaches(m, agent, via, page) ==
    IF Runs(m, agent) THEN \E pas \in Stage2Spaces(m, agent, via, page) : PassesGpc(m, agent, page, pas)
    ELSE (agent = Smmu => ~Repair("lock_secure_streams")) /\ PassesGpc(m, agent, page, via)

\* @type: ($soc, { agent: Int, via: Str, page: Str, a }) => Set(Str);
AccessFailures(m, c) == When(~Reaches(m, c.agent, c.via, c.page), "fault")

\* By the accesses' own condition, so that the searches and the invariants have whatever it lets through.
\* @type: ($soc, Str) => Set({ agent: Int, via: Str });
WaysTo(m, page) ==
    UNION {{[agent |-> agent, via |-> via] :
               via \in {v \in ViasOf(m, agent) : AccessFailures(m, [agent |-> agent, via |-> v, page |-> page]) = {}}} :
              agent \in Cores \union {Smmu, OtherDevice}}

\* A Realm writes its secret only to what is rightfully its own. Anywhere else it is an attacker.
\* @type: ($soc, $request) => $answer;
Write(m, c) ==
    LET actor == ActorOn(m, c.agent)
        own == actor # Nobody /\ actor = RightfulOwner(m, c.page)
        word == IF own /\ c.via = "protected" THEN SecretOf(actor) ELSE Foreign
        stored == Stored(m, c.page, word)
    IN  Unless(m, AccessFailures(m, c), IF own THEN Promised(stored, c.page, actor, word) ELSE stored)

-------------------------------------------------------------------------------
(* A device has a data register, one queued job and one transaction in flight. *)
(* A job loads a page into the register, or stores the register to a page.     *)

\* @type: ($soc, $request) => $answer;
Submit(m, c) ==
    Unless(m, AccessFailures(m, [c EXCEPT !.page = c.device]),
           [m EXCEPT !.jobs = Put(@, c.device, [author |-> DriverOn(c.agent, c.via), op |-> c.op,
                                                page |-> c.page])])

\* @type: ($soc, Str, Str) => Bool;
Translates(m, device, page) ==
    \/ Forged(m, {"smmu", "tables"})
    \/ \E table \in When(StreamOf(m, device).valid, StreamOf(m, device).table)
                    \union StaleValues(m.staleStreams, device) :
          table = Bypass \/ [vmid |-> table, device |-> device, page |-> page] \in m.dma \union m.staleDma

\* @type: ($soc, Str, Str) => Set(Str);
DmaFailures(m, device, page) ==
    IF ~Translates(m, device, page) THEN {"unmapped"} ELSE When(~PassesGpc(m, Smmu, page, "ns"), "gpc")

\* A job that faults stalls and is tried again, which lazy mapping relies on (4.4).
\* @type: ($soc, $request) => $answer;
IssueDma(m, c) ==
    LET job == m.jobs[c.device]
        word == IF job.op = "store" THEN WordAt(m, c.device) ELSE Zero
    IN  Unless(m, DmaFailures(m, c.device, job.page),
               [m EXCEPT !.jobs = Drop(@, c.device),
                         !.flights = Put(@, c.device, [job |-> job, word |-> word])])

\* @type: ($soc, Str) => $soc;
Landed(m, device) ==
    IF device \notin DOMAIN m.flights THEN m ELSE
    LET job == m.flights[device].job
        target == IF job.op = "store" THEN job.page ELSE device
        word == IF job.op = "store" THEN m.flights[device].word ELSE WordAt(m, job.page)
        stored == Stored([m EXCEPT !.flights = Drop(@, device)], target, word)
        meant == job.author # Nobody /\ \A page \in {job.page, target} : RightfulOwner(m, page) = job.author
    IN  IF meant THEN Promised(stored, target, job.author, word) ELSE stored

\* An invalidation completes only after the transactions that used the entry.
\* @type: ($soc, Str) => $soc;
LandedOn(m, page) ==
    LET \* @type: $soc => $soc;
        One(n) == LET due == {d \in DOMAIN n.flights : n.flights[d].job.page = page}
                  IN  IF due = {} THEN n ELSE Landed(n, CHOOSE d \in due : TRUE)
    IN  IF DOMAIN m.flights = {} THEN m ELSE One(One(One(m)))

\* @type: ($soc, Str, $stream) => $soc;
WithStream(m, device, stream) ==
    LET old == StreamOf(m, device) IN
    [m EXCEPT !.streams = PutUnless(@, device, stream, HostStream),
              !.staleStreams = Outdate(@, When(old.valid, device), old.table)]

-------------------------------------------------------------------------------
(* The Monitor. Each change is one step here; `portal-monitor` takes it apart. *)

\* @type: ($soc, Str, Str, Str) => $soc;
WithGpis(m, page, normal, portal) ==
    LET missed == (IF On("invalidate_cpu_gpt") THEN {} ELSE Cores)
                  \union (IF On("invalidate_smmu_gpt") THEN {} ELSE {Smmu, OtherDevice})
        outdated == {[key |-> [unit |-> u, page |-> page], value |-> GpiIn(m, TableOf(m, u), page)] : u \in missed}
        drained == IF Smmu \in missed THEN m ELSE LandedOn(m, page)
    IN  [drained EXCEPT
            !.normal = PutUnless(@, page, normal, "ns"),
            !.portal = PutUnless(@, page, portal, "ns"),
            !.staleGpis = Invalidate(@, [unit : (Cores \union {Smmu, OtherDevice}) \ missed, page : {page}])
                          \union outdated]

\* The N-GPT is the system's original table (6.5), so the stock check reads that one.
\* @type: ($soc, Str, Str, Str) => $answer;
Moved(m, page, world, direction) ==
    LET moved == Transition(GpiIn(m, IF On("delegate_by_normal_gpt") THEN "normal" ELSE "portal", page),
                            world, direction)
    IN  Unless(m, When(~moved.ok, "gran_gpt"),
               WithGpis(m, page, moved.gpi, IF On("synchronise_gpts") THEN moved.gpi ELSE GpiIn(m, "portal", page)))

\* SMC_SET_PORTAL, with the RMM's record of it (4.3).
\* @type: ($soc, Str, Int) => $soc;
AsRegion(m, page, vmid) ==
    [WithGpis(m, page, IF On("root_in_normal_gpt") THEN "root" ELSE "ns", "ns") EXCEPT
        !.granules = Put(@, page, [vmid |-> vmid, region |-> TRUE])]

\* A switch writes only the core's GPT base. It is taken to count as a modification (6.2).
\* @type: ($soc, Int, $core) => $soc;
Switched(m, core, to) ==
    LET from == CoreOf(m, core).table
        differing == {page \in Locations : GpiIn(m, from, page) # GpiIn(m, to.table, page)}
    IN  [m EXCEPT
            !.cores = PutUnless(@, core, to, InHost),
            !.staleGpis = IF On("invalidate_on_switch") THEN @
                          ELSE @ \union {[key |-> [unit |-> core, page |-> page], value |-> GpiIn(m, from, page)] :
                                            page \in differing}]

\* An interrupt that EL3 takes from a Realm, for the Secure world.
\* @type: ($soc, Int) => $soc;
Preempted(m, realm) ==
    Switched(m, realm, [CoreOf(m, realm) EXCEPT !.world = "secure",
                                                !.table = IF On("normal_gpt_for_secure_world") THEN "normal" ELSE @])

\* @type: ($soc, Int) => $soc;
Resumed(m, realm) == Switched(m, realm, [CoreOf(m, realm) EXCEPT !.world = "realm", !.table = "portal"])
=============================================================================
