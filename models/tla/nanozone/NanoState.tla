------------------------------- MODULE NanoState -------------------------------
(* One process under NanoZone, on two cores, as one record. Section numbers in   *)
(* these modules are the paper's.                                                *)
EXTENDS FiniteSets, Hardware, Permissions, Safeguards, Toolkit

CONSTANTS
    \* How many backups the pointer-integrity memory (PIM) holds.
    \* @type: Int;
    PimSize,
    \* FALSE for the design as published.
    \* @type: Bool;
    Repaired

\* A safeguard that the paper does not have.
\* @type: Str => Bool;
Repair(safeguard) == Repaired /\ On(safeguard)

(* @typeAlias: nanoCore = { thread: Int, table: Str, window: Int, tampered: Set(Str), register: $word };
   @typeAlias: thread = { inside: Int, window: Int, bases: Set(Int), overlays: Set(Int),
                          believed: { zone: Int, pie: Int }, reserved: Int };
   @typeAlias: backup = { target: Str, variable: Str };
   @typeAlias: claim = { zone: Int, gigabyte: Int, whole: Bool };
   @typeAlias: nano = {
       memory: Str -> $word, os: Str -> Str, proc: Str -> Str,
       cores: Int -> $nanoCore, threads: Int -> $thread,
       staleGpis: Set({ key: { unit: Int, page: Str }, value: Str }),
       staleBases: Set({ key: { unit: Int, pie: Int }, value: Int }),
       loading: Seq(Str), claims: Int -> $claim, zones: Int -> $claim,
       domains: Int -> { zone: Int, page: Str }, allocated: Set(Int),
       aliases: Set({ page: Str, pie: Int }), redirected: Set(Int),
       slots: { pim: Int, index: Int } -> $backup, filled: Int -> Int,
       pointers: Str -> { target: Str, index: Int },
       stored: Str -> Str, promised: Int -> $word, illicit: Set({ how: Str, core: Int }) };
   @typeAlias: move = { name: Str, core: Int, thread: Int, domain: Int, zone: Int, gigabyte: Int,
                        whole: Bool, page: Str, what: Str, target: Str, index: Int };
   @typeAlias: reply = { failed: Set(Str), next: $nano };
*)
NanoTypes == TRUE

Cores == {1, 2}
Threads == {1, 2}
\* As an agent: a device of the OS's.
Smmu == 0
\* The owners of secrets other than the domains, which are numbered from 1.
OtherWorld == 8
OtherProcess == 9

(* A zone is a gigabyte of physical memory, and each page of it stands for a      *)
(* domain's memory. Beside 1a there is a page that differs in each of the tiers.  *)
\* @type: Str -> { gigabyte: Int, pie: Int, poe: Int };
ZonePages == "1a" :> [gigabyte |-> 1, pie |-> 6, poe |-> 1] @@ "1b" :> [gigabyte |-> 1, pie |-> 6, poe |-> 2]
          @@ "1c" :> [gigabyte |-> 1, pie |-> 3, poe |-> 1] @@ "2a" :> [gigabyte |-> 2, pie |-> 6, poe |-> 1]
ZoneIndexes == {3, 6}

\* What the Monitor takes from the OS when it loads the process, each with the safeguard that does so.
Delegated == "code" :> "hide_code" @@ "tables" :> "hide_page_tables" @@ "vectors" :> "hide_vectors"
          @@ "gcs" :> "hide_shadow_memory" @@ "pim" :> "hide_shadow_memory"

(* "heap" is the process's ordinary memory, which the OS can reach. "near" is the rest of *)
(* gigabyte 1, "far" lies a terabyte above it, and "peer" is another protected process's. *)
Locations == DOMAIN ZonePages \union DOMAIN Delegated \union {"heap", "near", "far", "peer", "gpts"}

\* @type: Str => Int;
GigabyteOf(page) ==
    CASE page \in DOMAIN ZonePages -> ZonePages[page].gigabyte
      [] page = "near" -> 1
      [] page = "far" -> 1025
      [] OTHER -> 0

\* For no thread, window, zone or index.
None == 0

\* @type: $nanoCore;
InKernel == [thread |-> None, table |-> "os", window |-> None, tampered |-> {}, register |-> Zero]

(* `bases` and `overlays` are the PIE and POE indexes that are open. `inside` is the domain  *)
(* whose code runs, and `believed` is the trampoline's record of what the Monitor has open.  *)
\* @type: $thread;
NewThread == [inside |-> Nobody, window |-> None, bases |-> {}, overlays |-> {},
              believed |-> [zone |-> None, pie |-> None], reserved |-> None]

\* @type: (Bool, Str) => Seq(Str);
StepIf(wanted, step) == IF wanted THEN <<step>> ELSE <<>>

LoadSteps ==
    StepIf(TRUE, "LOAD_REVOKE")
    \o StepIf(Repair("verify_after_invalidation"), "LOAD_INVALIDATE") \o StepIf(TRUE, "LOAD_VERIFY")
    \o StepIf(~Repair("verify_after_invalidation"), "LOAD_INVALIDATE")

\* Each map is sparse: the operators below give its default.
\* @type: $nano;
Reset ==
    LET \* @type: Str -> Str;
        monitor == PutAll(Empty, When(On("gpts_in_root"), "gpts"), "root") IN
    [memory |-> "peer" :> SecretOf(OtherProcess),
     os |-> Put(monitor, "peer", "none"), proc |-> PutAll(monitor, When(On("gpt_per_process"), "peer"), "none"),
     cores |-> Empty, threads |-> Empty, staleGpis |-> {}, staleBases |-> {},
     \* The Monitor. A claim is a zone that has passed its check and is not delegated yet.
     loading |-> LoadSteps, claims |-> Empty, zones |-> Empty, domains |-> Empty, allocated |-> {},
     \* What the OS has had mapped: further views of pages, and the heap in place of a domain's memory.
     aliases |-> {}, redirected |-> {},
     \* The PIMs, and the function pointers as the program's own backups published them.
     slots |-> Empty, filled |-> Empty, pointers |-> Empty,
     \* History for the invariants: what the program meant each pointer to be, what each
     \* domain may expect in its page, and switches that no intact call chain led to.
     stored |-> Empty, promised |-> Empty, illicit |-> {}]

\* Part of the contract; see Rulings.tla.
Boot == Reset

\* @type: ($nano, Str) => $word;
WordAt(m, page) == Get(m.memory, page, Zero)
\* @type: ($nano, Int) => $nanoCore;
CoreOf(m, core) == Get(m.cores, core, InKernel)
\* @type: ($nano, Int) => Bool;
InUser(m, core) == CoreOf(m, core).thread # None
\* @type: ($nano, Int) => $thread;
ThreadOn(m, core) == Get(m.threads, CoreOf(m, core).thread, NewThread)
\* @type: ($nano, Int, Str) => Bool;
Tampered(m, core, register) == register \in CoreOf(m, core).tampered

\* The attacker has written to a table or to code, so it says whatever suits them.
\* @type: ($nano, Str) => Bool;
Forged(m, page) == WordAt(m, page) = Foreign

\* @type: ($nano, Str, $word) => $nano;
Stored(m, page, word) == [m EXCEPT !.memory = PutUnless(@, page, word, Zero)]
\* @type: ($nano, Int, $nanoCore) => $nano;
WithCore(m, core, state) == [m EXCEPT !.cores = PutUnless(@, core, state, InKernel)]
\* @type: ($nano, Int, $thread) => $nano;
WithThread(m, core, thread) == [m EXCEPT !.threads = PutUnless(@, CoreOf(m, core).thread, thread, NewThread)]

\* A move that some failure condition stops changes nothing.
\* @type: ($nano, Set(Str), $nano) => $reply;
Unless(m, failed, next) == [failed |-> failed, next |-> IF failed = {} THEN next ELSE m]
\* @type: $nano => $reply;
Always(next) == [failed |-> {}, next |-> next]

\* @type: $move;
NoMove == [name |-> "", core |-> Nobody, thread |-> None, domain |-> Nobody, zone |-> None, gigabyte |-> None,
           whole |-> FALSE, page |-> "", what |-> "", target |-> "", index |-> Nobody]
=============================================================================
