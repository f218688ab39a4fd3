---------------------------- MODULE PortalRefinement ----------------------------
(* `portal`, with PortalCore's view of each state beside it. Every step must be  *)
(* one of PortalCore's, or leave that view as it is.                             *)
EXTENDS MCPortal

VARIABLES
    (* @type: { normal: Str -> Str, portal: Str -> Str, use: Str -> Str, owner: Str -> Int,
                mapped: Set({ party: Int, place: Str }), shared: Set(Str), dma: Set({ party: Int, place: Str }),
                phase: Str -> Str, heir: Str -> Int, stream: Str -> Int, blocked: Set(Str),
                cached: Set({ device: Str, party: Int }), job: Str -> Int, flight: Str -> Int,
                target: Str -> Str, secret: Str -> Int }; *)
    core,
    \* @type: Bool;
    refines

\* The core keeps every safeguard, whichever `portal` leaves out.
Core == INSTANCE PortalCoreProof WITH
    Without <- {}, normal <- core.normal, portal <- core.portal, use <- core.use, owner <- core.owner,
    mapped <- core.mapped, shared <- core.shared, dma <- core.dma, phase <- core.phase, heir <- core.heir,
    stream <- core.stream, blocked <- core.blocked, cached <- core.cached, job <- core.job,
    flight <- core.flight, target <- core.target, secret <- core.secret

\* The SMMU's registers and tables are one place. The GPTs are none: nobody may reach them.
\* @type: Str => Str;
PlaceOf(page) == IF page = "tables" THEN "smmu" ELSE page

\* A VMID that outlives its Realm is no party of the core's.
\* @type: Int => Int;
PartyOf(vmid) ==
    IF vmid = HostVmid THEN Nobody
    ELSE IF RealmsWith(soc, vmid) = {} THEN Bypass ELSE CHOOSE r \in RealmsWith(soc, vmid) : TRUE

\* @type: (Str => a) => (Str -> a);
ByPlace(Value(_)) == TLCEval([x \in Core!Places |-> Value(x)])
\* @type: (Str => a) => (Str -> a);
ByDevice(Value(_)) == TLCEval([d \in Devices |-> Value(d)])

\* @type: Str => Str;
PhaseOf(d) ==
    IF d \in DOMAIN soc.handovers THEN Head(soc.handovers[d])
    ELSE IF AssignmentOf(soc, d).state = "FREE" THEN "FREE" ELSE "OCCUPIED"

Translated == {[vmid |-> e.vmid, page |-> e.page] : e \in soc.dma \union soc.staleDma} \union soc.checked

CoreView ==
    [normal |-> ByPlace(LAMBDA x : GpiIn(soc, "normal", x)),
     portal |-> ByPlace(LAMBDA x : GpiIn(soc, "portal", x)),
     use |-> ByPlace(LAMBDA x : IF IsRegion(soc, x) THEN "region" ELSE IF x \in DOMAIN soc.granules THEN "data" ELSE "host"),
     owner |-> ByPlace(LAMBDA x : RightfulOwner(soc, x)),
     mapped |-> {Core!Entry(e.realm, e.page) : e \in {m \in soc.stage2 : m.via = "protected" /\ PlaceOf(m.page) # "smmu"}},
     shared |-> {PlaceOf(e.page) : e \in {m \in soc.stage2 : m.via = "unprotected"}} \intersect Core!Places,
     dma |-> {Core!Entry(PartyOf(e.vmid), PlaceOf(e.page)) : e \in {t \in Translated : t.page \notin DOMAIN Controls}},
     phase |-> ByDevice(PhaseOf),
     heir |-> ByDevice(LAMBDA d : IF d \in DOMAIN soc.handovers THEN PartyOf(AssignmentOf(soc, d).owner) ELSE Nobody),
     stream |-> ByDevice(LAMBDA d : PartyOf(StreamOf(soc, d).table)),
     blocked |-> {d \in Devices : ~StreamOf(soc, d).valid},
     cached |-> {[device |-> old.key, party |-> PartyOf(old.value)] : old \in soc.staleStreams},
     job |-> ByDevice(LAMBDA d : IF d \in DOMAIN soc.jobs THEN soc.jobs[d].author ELSE Core!Idle),
     flight |-> ByDevice(LAMBDA d : IF d \in DOMAIN soc.flights THEN soc.flights[d].job.author ELSE Core!Idle),
     target |-> ByDevice(LAMBDA d : IF d \in DOMAIN soc.flights THEN PlaceOf(soc.flights[d].job.page) ELSE "smmu"),
     secret |-> ByPlace(LAMBDA x : WordAt(soc, x).owner)]

\* @type: (Str, Str) => Bool;
Silently(action, x) == TRUE

RefinementInit == Init /\ core = CoreView /\ refines = Core!Init

RefinementNext ==
    /\ Next
    /\ core' = IF soc' = soc THEN core ELSE CoreView'
    /\ refines' = (core' = core \/ Core!Steps(Silently))

\* Whoever can read a place in `portal` can get at it in the core, as itself or as the Host.
ReachIsCovered ==
    \A page \in Targets : \A reader \in {r.realm : r \in Readings(page)} :
        /\ PlaceOf(page) \in Core!Places
        /\ Core!Touches(reader, PlaceOf(page)) \/ Core!Touches(Nobody, PlaceOf(page))

RefinesCore == refines /\ ReachIsCovered
=============================================================================
