------------------------------ MODULE PortalState ------------------------------
(* The system on a chip of PORTAL (Sang, Lee, Zhang and Kim), as one record.    *)
(* Section numbers in these modules are the paper's.                            *)
EXTENDS FiniteSets, Hardware, Safeguards, Toolkit

CONSTANTS
    \* Numbers from 1. Each is created once, so that a secret has one owner for ever.
    \* @type: Set(Int);
    Realms,
    \* Delegable memory. A page holds one word, and has its own name for an address everywhere.
    \* @type: Set(Str);
    Pages,
    \* A device's name is also that of its MMIO page, whose word is its data register.
    \* @type: Set(Str);
    Devices,
    \* @type: Int;
    QueueLength,
    \* FALSE for the design as published.
    \* @type: Bool;
    Repaired

\* A safeguard that the paper does not have.
\* @type: Str => Bool;
Repair(safeguard) == Repaired /\ On(safeguard)

(* @typeAlias: core = { world: Str, table: Str, run: Str };
   @typeAlias: tenant = { vmid: Int, genuine: Bool, queue: Bool, wants: Str };
   @typeAlias: mapping = { realm: Int, page: Str, via: Str, pas: Str };
   @typeAlias: assignment = { state: Str, holder: Int, owner: Int, mmio: Str };
   @typeAlias: stream = { valid: Bool, table: Int };
   @typeAlias: dmaMapping = { vmid: Int, device: Str, page: Str };
   @typeAlias: job = { author: Int, op: Str, page: Str };
   @typeAlias: tenure = { realm: Int, device: Str };
   @typeAlias: soc = {
       memory: Str -> $word, normal: Str -> Str, portal: Str -> Str, cores: Int -> $core,
       staleGpis: Set({ key: { unit: Int, page: Str }, value: Str }),
       realms: Int -> $tenant, created: Set(Int), granules: Str -> { vmid: Int, region: Bool },
       stage2: Set($mapping), staleStage2: Set({ key: { vmid: Int, page: Str }, value: Str }),
       assignments: Str -> $assignment, logged: Set($tenure),
       system: Int, handovers: Str -> Seq(Str), queues: Int -> Seq({ device: Str, page: Str }),
       checked: Set({ vmid: Int, page: Str }),
       streams: Str -> $stream, staleStreams: Set({ key: Str, value: Int }),
       dma: Set($dmaMapping), staleDma: Set($dmaMapping),
       jobs: Str -> $job, flights: Str -> { job: $job, word: $word },
       promised: Str -> { realm: Int, word: $word }, waiting: Set($tenure) };
   @typeAlias: request = { name: Str, realm: Int, agent: Int, via: Str, page: Str, device: Str,
                           op: Str, vmid: Int, genuine: Bool };
   @typeAlias: answer = { failed: Set(Str), next: $soc };
*)
PortalTypes == TRUE

\* The Host's place in the stream table, in the queues and in a device's record.
HostVmid == 0
\* For a stream, in place of a table: no stage 2.
Bypass == -2

\* Realm r runs on core r, where the Host runs otherwise. Cores hold nothing of a particular Realm.
HostCore == 0
Cores == Realms \union {HostCore}
\* What else checks a GPT: the SMMU, and a device behind a checker of its own.
Smmu == 8
OtherDevice == 9
ASSUME RealmNumbers == Realms \subseteq 1..7

\* The GPTs themselves and the registers that enable them, each with the safeguard that hides it.
Controls == "cpu_gpts" :> "cpu_gpts_in_root" @@ "cpu_gpc" :> "cpu_gpc_in_root"
            @@ "device_gpt" :> "device_gpt_in_root" @@ "device_gpc" :> "device_gpc_in_root"

\* "smmu" is the SMMU's registers, and "tables" the memory of its stream table and page tables.
Locations == Pages \union Devices \union {"smmu", "tables"} \union DOMAIN Controls

\* @type: $core;
InHost == [world |-> "host", table |-> "normal", run |-> ""]
\* @type: $assignment;
Free == [state |-> "FREE", holder |-> HostVmid, owner |-> HostVmid, mmio |-> ""]
\* @type: $stream;
HostStream == [valid |-> TRUE, table |-> HostVmid]

\* Each map is sparse: the operators below give its default.
\* @type: $soc;
Reset ==
    LET \* @type: Str -> Str;
        rooted == PutAll(Empty, {c \in DOMAIN Controls : On(Controls[c])}, "root") IN
    [memory |-> Empty,
     \* The Monitor: the N-GPT, the P-GPT, and which of them each core has.
     normal |-> rooted, portal |-> rooted, cores |-> Empty, staleGpis |-> {},
     \* The RMM. `logged` has the devices whose last entry in a Realm's measured log is "attached".
     realms |-> Empty, created |-> {}, granules |-> Empty, stage2 |-> {}, staleStage2 |-> {},
     assignments |-> Empty, logged |-> {},
     \* The System Realm: which Realm it is, and the work that it has left.
     system |-> Nobody, handovers |-> Empty, queues |-> Empty, checked |-> {},
     \* The SMMU and the devices. A flight is a transaction that has passed the SMMU.
     streams |-> Empty, staleStreams |-> {}, dma |-> {}, staleDma |-> {},
     jobs |-> Empty, flights |-> Empty,
     \* History for the invariants: whose each page is and what they may expect there, and
     \* who has been told that a device will be theirs.
     promised |-> Empty, waiting |-> {}]

\* Part of the contract; see Rulings.tla.
Boot == Reset

\* @type: ($soc, Str) => $word;
WordAt(m, page) == Get(m.memory, page, Zero)
\* @type: ($soc, Int) => $core;
CoreOf(m, core) == Get(m.cores, core, InHost)
\* @type: ($soc, Str) => $assignment;
AssignmentOf(m, device) == Get(m.assignments, device, Free)
\* @type: ($soc, Str) => $stream;
StreamOf(m, device) == Get(m.streams, device, HostStream)
\* @type: ($soc, Int) => Seq({ device: Str, page: Str });
QueueOf(m, vmid) == Get(m.queues, vmid, <<>>)

\* @type: ($soc, Int) => Bool;
Runs(m, realm) == CoreOf(m, realm).world = "realm"
\* @type: ($soc, Int) => Set(Int);
RealmsWith(m, vmid) == {r \in DOMAIN m.realms : m.realms[r].vmid = vmid}
\* @type: ($soc, Str) => Bool;
IsRegion(m, page) == page \in DOMAIN m.granules /\ m.granules[page].region
\* @type: ($soc, Str) => Int;
RightfulOwner(m, page) == IF page \in DOMAIN m.promised THEN m.promised[page].realm ELSE Nobody

\* @type: ($soc, Str, $word) => $soc;
Stored(m, page, word) == [m EXCEPT !.memory = PutUnless(@, page, word, Zero)]
\* @type: ($soc, Str, Int, $word) => $soc;
Promised(m, page, realm, word) ==
    [m EXCEPT !.promised = Put(@, page, [realm |-> realm, word |-> word])]

\* A call that some failure condition stops changes nothing.
\* @type: ($soc, Set(Str), $soc) => $answer;
Unless(m, failed, next) == [failed |-> failed, next |-> IF failed = {} THEN next ELSE m]

\* @type: $request;
NoRequest == [name |-> "", realm |-> Nobody, agent |-> Nobody, via |-> "", page |-> "",
              device |-> "", op |-> "", vmid |-> Nobody, genuine |-> FALSE]
=============================================================================
