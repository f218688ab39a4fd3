--------------------------- MODULE PortalInvariants ---------------------------
EXTENDS PortalScripts, Isolation

(* Every way in which someone could read a page now: directly; by having a device *)
(* that they drive load it; or by having the RMM take it for a run page, whose    *)
(* contents go to the Realm.                                                      *)
\* @type: Str => Set({ action: Str, args: $request, realm: Int });
Readings(page) ==
    LET \* @type: (Str, { agent: Int, via: Str }, Str) => { action: Str, args: $request, realm: Int };
        By(action, way, device) ==
            [action |-> action, realm |-> ActorOn(soc, way.agent),
             args |-> [Access("", way.agent, way.via, page) EXCEPT !.device = device]]
        idle == {r \in DOMAIN soc.realms : CoreOf(soc, r).world = "host" /\ ~soc.realms[r].genuine}
    IN  {By("READ", way, "") : way \in WaysTo(soc, page)}
        \union UNION {{By("DMA_READ", way, d) : way \in WaysTo(soc, d)} :
                         d \in {d \in Devices : DmaFailures(soc, d, page) = {}}}
        \union {[action |-> "RUN_READ", args |-> OnPage("", r, page), realm |-> r] :
                   r \in {r \in idle : EntryFailures(soc, r, page) = {}}}

\* @type: Set(Str) => Set({ action: Str, args: $request, realm: Int, word: $word, promised: $word });
Observations(pages) ==
    UNION {{[action |-> r.action, args |-> Given(r.args, NoRequest), realm |-> r.realm, word |-> WordAt(soc, page),
             promised |-> IF r.realm # Nobody /\ r.realm = RightfulOwner(soc, page)
                          THEN soc.promised[page].word ELSE AnyWord] : r \in Readings(page)} : page \in pages}

Leaks == {o \in Observations({page \in DOMAIN soc.memory : soc.memory[page].owner # Nobody}) : IsLeak(o)}
Confidentiality == Leaks = {}

Tamperings ==
    {o \in Observations({page \in DOMAIN soc.promised : soc.promised[page].word # WordAt(soc, page)}) : IsTampered(o)}
Integrity == Tamperings = {}

\* Whoever drives a device owns all that it can reach. The Host owns what no Realm has.
Overreach ==
    UNION {LET reach == {page \in Locations : DmaFailures(soc, d, page) = {}} IN
           IF reach = {} THEN {} ELSE
           UNION {{[action |-> "DMA_REACH", realm |-> DriverOn(way.agent, way.via),
                    args |-> Given([Access("", way.agent, way.via, page) EXCEPT !.device = d], NoRequest)] :
                       page \in {p \in reach : \/ RightfulOwner(soc, p) # DriverOn(way.agent, way.via)
                                               \/ RightfulOwner(soc, p) = Nobody /\ p \in DOMAIN soc.granules}} :
                     way \in WaysTo(soc, d)} : d \in Devices}
DriverOwnsReach == Overreach = {}

\* A device that is somebody's holds no secret, job or transaction of anybody else.
Leftovers ==
    UNION {{[action |-> "LEFTOVER", args |-> Given(OnDevice("", author, d), NoRequest),
             realm |-> RightfulOwner(soc, d)] :
               author \in (({WordAt(soc, d).owner} \ {Nobody})
                           \union (IF d \in DOMAIN soc.jobs THEN {soc.jobs[d].author} ELSE {})
                           \union (IF d \in DOMAIN soc.flights THEN {soc.flights[d].job.author} ELSE {}))
                          \ {RightfulOwner(soc, d)}} :
              d \in {d \in Devices : AssignmentOf(soc, d).state # "DETACHED"}}
CleanHandover == Leftovers = {}

\* A running Realm's access to what is its own cannot fault.
Lockouts ==
    {[action |-> "FAULT", args |-> Given(Access("", soc.promised[page].realm, "protected", page), NoRequest)] :
        page \in {p \in DOMAIN soc.promised :
                     LET r == soc.promised[p].realm IN
                     Runs(soc, r) /\ ~\E pas \in Stage2Spaces(soc, r, "protected", p) :
                                         \A gpi \in GpisSeen(soc, r, p) : Permits(gpi, pas)}}
OwnerHasAccess == Lockouts = {}

(* The last entry of a Realm's log says whether it has the device. This holds in *)
(* every state, and a step changes an owner at most once, so none goes unlogged. *)
Unlogged ==
    LET held == {t \in [realm : DOMAIN soc.realms, device : Devices] :
                    Stage2Spaces(soc, t.realm, "protected", t.device) # {}}
    IN  {[action |-> "READ_LOG", args |-> Given(OnDevice("", t.realm, t.device), NoRequest), attached |-> t \in held] :
            t \in (held \ soc.logged) \union (soc.logged \ held)}
LogIsComplete == Unlogged = {}

GptsAgree ==
    \A page \in DOMAIN soc.normal \union DOMAIN soc.portal :
        IsRegion(soc, page) \/ GpiIn(soc, "normal", page) = GpiIn(soc, "portal", page)

-------------------------------------------------------------------------------
(* Under a fair Host and a cooperating owner, a request completes. *)

\* The holder lets go when it is asked, and the System Realm takes its next step.
\* @type: Str => Set($request);
NextInTransfer(d) ==
    IF d \in DOMAIN soc.handovers
    THEN LET step == Head(soc.handovers[d]) IN
         {OnDevice(step, IF step \in HandoverSteps THEN Nobody ELSE soc.system, d)}
    ELSE {OnDevice("RSI_DEV_MNG_DETACH", r, d) : r \in {r \in DOMAIN soc.realms : d \in DevicesWanted(soc, r)}}

\* Whichever of them has to act is let run.
\* @type: Str => Set($request);
EntryForTransfer(d) ==
    {Of(IF CoreOf(soc, r).world = "secure" THEN "SECURE_RETURN" ELSE "REC_ENTER", r) :
        r \in {IF c.realm = Nobody THEN soc.system ELSE c.realm : c \in NextInTransfer(d)}}

\* MCPortal is fair to those two sets of steps.
EveryRequestEnds == \A t \in [realm : Realms, device : Devices] : []<>(t \notin soc.waiting)

Waiting == {[action |-> "WAIT", args |-> Given(OnDevice("", t.realm, t.device), NoRequest)] : t \in soc.waiting}
=============================================================================
