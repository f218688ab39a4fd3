-------------------------- MODULE NanoZoneInvariants --------------------------
(* In an observation, `realm` is the domain whose code reads: Nobody for      *)
(* untrusted code, the kernel and its devices.                                *)
EXTENDS NanoZone, Isolation

Agents == (Cores \ DOMAIN nano.claims) \union {Smmu}

\* @type: Set(Str) => Set({ action: Str, args: { core: Int, page: Str }, realm: Int, word: $word, promised: $word });
Observations(pages) ==
    {LET reader == ActorOn(nano, read.core) IN
     [action |-> "READ", args |-> read, realm |-> reader, word |-> WordAt(nano, read.page),
      promised |-> IF reader \in DOMAIN nano.domains /\ nano.domains[reader].page = read.page
                   THEN nano.promised[reader] ELSE AnyWord] :
        read \in {r \in [core : Agents, page : pages] : May(nano, r.core, r.page, "r")}}

\* A domain's memory is observed only from inside that domain; nor is another world's or process's.
Leaks == {o \in Observations({page \in DOMAIN nano.memory : nano.memory[page].owner # Nobody}) : IsLeak(o)}
Confidentiality == Leaks = {}

Tamperings ==
    LET changed == {d \in DOMAIN nano.domains : nano.promised[d] # WordAt(nano, nano.domains[d].page)}
    IN  {o \in Observations({nano.domains[d].page : d \in changed}) : IsTampered(o)}
Integrity == Tamperings = {}

\* While the process lives, the OS can read none of its protected pages, whatever they hold, and no register.
Glimpses ==
    LET outsiders == {agent \in Agents : ~InUser(nano, agent)}
        hidden == IF nano.loading # <<>> THEN {}
                  ELSE DOMAIN Delegated \union UNION {PagesOf(zone) : zone \in Values(nano.zones)}
    IN  {[action |-> "READ", args |-> read, word |-> WordAt(nano, read.page)] :
            read \in {r \in [core : outsiders, page : hidden] : May(nano, r.core, r.page, "r")}}
        \union {[action |-> "READ_REGISTER", args |-> [core |-> core, page |-> ""],
                 word |-> CoreOf(nano, core).register] : core \in {c \in outsiders : CoreOf(nano, c).register # Zero}}
OsIsBlind == Glimpses = {}

\* What follows a LEAVE is untrusted code, and the other invariants must take it for that.
Lingerers ==
    {core \in Cores : Possible(nano, OnCore("LEAVE", core)) /\ ActorOn(Outcome(nano, OnCore("LEAVE", core)).next, core) # Nobody}

IllicitSwitches ==
    {[action |-> "SWITCH", args |-> switch] : switch \in nano.illicit}
    \union {[action |-> "LINGER", args |-> [how |-> "", core |-> core]] : core \in Lingerers}
SwitchesAreIntact == IllicitSwitches = {}

\* Honest use works: a domain can write its memory, and the pointer that the program stored passes its check.
Lockouts ==
    LET running == {core \in Cores : InUser(nano, core)}
        pointer == nano.pointers["callback"]
    IN  {[action |-> "FAULT", args |-> [core |-> core]] :
            core \in {c \in running : ActorOn(nano, c) # Nobody
                                      /\ ~May(nano, c, nano.domains[ActorOn(nano, c)].page, "w")}}
        \union {[action |-> "ABORT", args |-> [core |-> core]] :
                   core \in {c \in running : IsHandler(Get(nano.stored, "callback", ""))
                                             /\ CallFailures(nano, c, pointer.target, pointer.index) # {}}}
HonestUseWorks == Lockouts = {}

ZonesAreDisjoint ==
    \A a, b \in DOMAIN nano.zones : a # b => PagesOf(nano.zones[a]) \intersect PagesOf(nano.zones[b]) = {}
=============================================================================
