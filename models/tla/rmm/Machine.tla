------------------------------- MODULE Machine -------------------------------
(* The state of RMM 1.0 as one value, and the effects on one granule that     *)
(* commands are made of.                                                      *)
EXTENDS Measurements, Tables, Safeguards

(* A Realm's state is NEW, ACTIVE or SYSTEM_OFF. nextRec is the index that its *)
(* next REC must have, and `config` what REALM_CONFIG writes, by offset.       *)
(* @typeAlias: realm = { state: Str, stage2: $stage2, nextRec: Int, hash: Int, config: Int -> $word,
                         initial: $measurement, extended: Int -> Str };
*)
\* A RIPAS change that a REC has asked for; `consent` lets it leave DESTROYED.
\* @typeAlias: request = { next: $ipa, top: $ipa, ripas: Str, consent: Bool };
\* A HOST_CALL with its block, or a CPU_ON or AFFINITY_INFO with the index of its target.
\* @typeAlias: pending = { name: Str, block: $ipa, target: Int };
\* A data abort that the Host may answer: `kind` is "emulatable" or "unprotected".
\* @typeAlias: abort = { kind: Str, ipa: $ipa, access: Str, esr: Str };
(* One word stands for the general registers. `from` is a label that no        *)
(* command reads: the address of the emulated load that gave the word.         *)
\* @typeAlias: register = { word: $word, from: $ipa };
(* `run` is the run page while the REC runs, and so its reference count.       *)
(* When it next runs, it finds the registers `starts`, or the status `reply`.  *)
(* `token` says that an attestation token is under way.                        *)
(* @typeAlias: rec = { rd: Int, index: Int, stage2: $stage2, aux: Seq(Int), runnable: Bool, run: Int,
                       request: $request, pending: $pending, abort: $abort, register: $register,
                       starts: Int -> Str, reply: Str, token: Bool };
*)
(* `references` counts the RECs of each RD, and `stale` is the stage-2 TLB.   *)
(* @typeAlias: machine = {
     gpt: Int -> Str, states: Int -> Str, memory: Int -> (Int -> $word),
     realms: Int -> $realm, recs: Int -> $rec, tables: Int -> $table,
     references: Int -> Int, vmids: Set(Int),
     stale: Set({ key: { vmid: Int, ipa: $ipa }, value: $entry }) };
*)
MachineTypes == TRUE

\* @type: $machine;
Reset == [gpt |-> Empty, states |-> Empty, memory |-> Empty, realms |-> Empty, recs |-> Empty,
          tables |-> Empty, references |-> Empty, vmids |-> {}, stale |-> {}]

\* Part of the contract; see Rulings.tla.
Boot == Reset

\* @type: $request;
NoRequest == [next |-> Page(0), top |-> Page(0), ripas |-> "", consent |-> FALSE]

\* @type: $pending;
NothingPending == [name |-> "", block |-> NoIpa, target |-> Blank]

\* @type: $abort;
NoAbort == [kind |-> "", ipa |-> NoIpa, access |-> "", esr |-> ""]

\* @type: $word => $register;
Holding(word) == [word |-> word, from |-> NoIpa]

\* @type: ($machine, Int) => Str;
Gpi(m, granule) == Get(m.gpt, granule, InitialGpi(granule))

\* @type: ($machine, Int, Str) => $machine;
WithGpi(m, granule, gpi) == [m EXCEPT !.gpt = PutUnless(@, granule, gpi, InitialGpi(granule))]

\* @type: ($machine, $pa, Str) => Bool;
Accessible(m, pa, pas) == IsMemory(pa) /\ Permits(Gpi(m, pa.granule), pas)

\* @type: ($machine, Int) => Str;
StateOf(m, granule) == Get(m.states, granule, "UNDELEGATED")

\* @type: ($machine, Int, Str) => $machine;
WithState(m, granule, state) == [m EXCEPT !.states = PutUnless(@, granule, state, "UNDELEGATED")]

\* @type: ($machine, Set(Int), Str) => $machine;
WithStates(m, granules, state) == [m EXCEPT !.states = PutAll(@, granules, state)]

\* @type: ($machine, Int) => (Int -> $word);
Contents(m, granule) == Get(m.memory, granule, Empty)

\* @type: ($machine, Int, Int -> $word) => $machine;
WithContents(m, granule, words) ==
    [m EXCEPT !.memory = IF DOMAIN words = {} THEN Drop(@, granule) ELSE Put(@, granule, words)]

\* @type: ($machine, Int, Int) => $word;
Load(m, granule, offset) == Get(Contents(m, granule), offset, Zero)

\* @type: ($machine, Int, Int, $word) => $machine;
Stored(m, granule, offset, word) ==
    WithContents(m, granule, PutUnless(Contents(m, granule), offset, word, Zero))

\* @type: ($machine, Int, Int -> $word) => $machine;
StoredAll(m, granule, words) ==
    WithContents(m, granule,
                 DropAll(words @@ Contents(m, granule), {offset \in DOMAIN words : words[offset] = Zero}))

\* @type: ($machine, Int, Str) => $machine;
Scrubbed(m, granule, safeguard) == IF On(safeguard) THEN WithContents(m, granule, Empty) ELSE m

\* The RMM's own objects are not in `memory`, so dropping them is their scrub.
\* @type: ($machine, Set(Int)) => $machine;
Freed(m, granules) ==
    [WithStates(m, granules, "DELEGATED") EXCEPT
        !.realms = DropAll(@, granules), !.recs = DropAll(@, granules),
        !.tables = DropAll(@, granules)]

\* @type: ($machine, Int, Int) => $machine;
Referenced(m, rd, change) ==
    [m EXCEPT !.references = PutUnless(@, rd, Get(@, rd, 0) + change, 0)]

\* @type: ($machine, Int, $rec) => $machine;
WithRec(m, granule, rec) == [m EXCEPT !.recs = Put(@, granule, rec)]

\* @type: ($machine, Int, $realm) => $machine;
WithRealm(m, rd, realm) == [m EXCEPT !.realms = Put(@, rd, realm)]

\* @type: ($machine, $stage2, $ipa) => $walk;
LeafWalk(m, stage2, ipa) == Walk(m.tables, stage2, ipa, PageLevel)

\* @type: $rec => Bool;
IsRunning(rec) == rec.run # NoGranule
=============================================================================
