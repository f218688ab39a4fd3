----------------------------- MODULE DelegationCore -----------------------------
(* `delegation` with a counter in place of each CPU's program. Whatever GPT entry           *)
(* one agent may have cached, every agent may use, so devices need no counting.             *)
(* The counter names the next instruction:                                                  *)
(*                                                                                          *)
(*               lock  check  write  tlbi  flush  flush  write  tlbi  flush  unlock  return *)
(*                            none         old    new                 old                   *)
(*   delegate     1      2                          3      4     5      6      7       8    *)
(*   undelegate  11     12     13     14    15     16     17    18            19      20    *)
(*   refused                                                                  21      22    *)
EXTENDS Integers, Gpt, Safeguards, Toolkit

CONSTANTS
    \* @type: Set(Int);
    Granules,
    \* @type: Set(Str);
    Cpus

VARIABLES
    \* @type: Int -> Str;
    gpt,
    \* The entries that may still be cached.
    \* @type: Set({ granule: Int, gpi: Str });
    stale,
    \* The RMM's record: UNDELEGATED, DELEGATED, or DATA while the Realm has it.
    \* @type: Int -> Str;
    states,
    \* @type: Int -> Str;
    memory,
    \* The word in each granule's cache line of each address space, or "absent".
    \* @type: <<Int, Str>> -> Str;
    line,
    \* @type: <<Int, Str>> -> Bool;
    dirty,
    \* Each CPU's transition: its counter, the calling world and the granule.
    \* @type: Str -> Int;
    counter,
    \* @type: Str -> Str;
    caller,
    \* @type: Str -> Int;
    subject,
    \* History: what the Realm may expect in each granule.
    \* @type: Int -> Str;
    promised

contents == <<memory, line, dirty>>

Worlds == {"realm", "secure"}
Spaces == Worlds \union {"ns"}
Words == {"zero", "foreign", "secret"}
Lines == Granules \X Spaces

\* The counter and the subject of a CPU that is in no transition.
Idle == 0
Locked == (2..7) \union (12..19) \union {21}

\* @type: (Int, Str) => Bool;
MayPass(g, pas) == Permits(gpt[g], pas) \/ \E old \in stale : old.granule = g /\ Permits(old.gpi, pas)

\* @type: (Int, Str) => Str;
CachedRead(g, pas) == IF line[g, pas] = "absent" THEN memory[g] ELSE line[g, pas]

\* Whether some CPU is that far with a transition of `g` for one of these worlds.
\* @type: (Int, Set(Str), Int, Int) => Bool;
During(g, worlds, first, last) ==
    \E cpu \in Cpus : subject[cpu] = g /\ caller[cpu] \in worlds /\ first <= counter[cpu] /\ counter[cpu] <= last

\* @type: Int => Bool;
RmmIsBusyWith(g) == During(g, {"realm"}, 1, 22)

Init ==
    /\ gpt = TLCEval([g \in Granules |-> "ns"])
    /\ stale = {}
    /\ states = TLCEval([g \in Granules |-> "UNDELEGATED"])
    /\ memory = TLCEval([g \in Granules |-> "zero"]) /\ promised = memory
    /\ line = TLCEval([l \in Lines |-> "absent"])
    /\ dirty = TLCEval([l \in Lines |-> FALSE])
    /\ counter = TLCEval([cpu \in Cpus |-> Idle]) /\ subject = counter
    /\ caller = TLCEval([cpu \in Cpus |-> ""])

-------------------------------------------------------------------------------
\* The cache

\* @type: (Int, Str, Str, Bool) => Bool;
LineBecomes(g, pas, word, isDirty) ==
    line' = [line EXCEPT ![g, pas] = word] /\ dirty' = [dirty EXCEPT ![g, pas] = isDirty]

\* @type: (Int, Str, Str) => Bool;
CachedWrite(g, pas, word) == LineBecomes(g, pas, word, TRUE) /\ UNCHANGED memory

\* @type: (Int, Str) => Bool;
Evict(g, pas) ==
    /\ memory' = [memory EXCEPT ![g] = IF dirty[g, pas] THEN line[g, pas] ELSE @]
    /\ LineBecomes(g, pas, "absent", FALSE)

\* @type: (Int, Str) => Bool;
Prefetch(g, pas) == line[g, pas] = "absent" /\ LineBecomes(g, pas, memory[g], FALSE) /\ UNCHANGED memory

-------------------------------------------------------------------------------
\* EL3. An instruction whose safeguard is off does nothing.

\* @type: (Str, Int, Str, Int) => Bool;
Runs(cpu, next, world, g) ==
    /\ counter' = [counter EXCEPT ![cpu] = next]
    /\ caller' = [caller EXCEPT ![cpu] = world]
    /\ subject' = [subject EXCEPT ![cpu] = g]

\* @type: (Str, Int) => Bool;
Jump(cpu, next) == counter' = [counter EXCEPT ![cpu] = next] /\ UNCHANGED <<caller, subject, states, promised>>

\* @type: Str => Bool;
Advance(cpu) == Jump(cpu, counter[cpu] + 1)

\* @type: (Str, Int) => Bool;
Call(cpu, g) ==
    \E world \in Worlds, first \in {1, 11} :
        /\ counter[cpu] = Idle
        /\ world = "realm" => ~RmmIsBusyWith(g) /\ states[g] = IF first = 1 THEN "UNDELEGATED" ELSE "DELEGATED"
        /\ Runs(cpu, first, world, g)
        /\ UNCHANGED <<gpt, stale, states, contents, promised>>

\* @type: Str => Bool;
Lock(cpu) ==
    /\ counter[cpu] \in {1, 11}
    /\ On("gpt_lock") => \A other \in Cpus : counter[other] \notin Locked
    /\ Advance(cpu) /\ UNCHANGED <<gpt, stale, contents>>

\* @type: (Str, Int) => Bool;
Check(cpu, g) ==
    LET refused == IF counter[cpu] = 2 THEN On("check_before_delegate") /\ gpt[g] # "ns"
                   ELSE On("check_before_undelegate") /\ gpt[g] # caller[cpu] IN
    /\ counter[cpu] \in {2, 12}
    /\ Jump(cpu, IF refused THEN 21 ELSE counter[cpu] + 1) /\ UNCHANGED <<gpt, stale, contents>>

\* @type: (Str, Int) => Bool;
Write(cpu, g) ==
    LET gpi == IF counter[cpu] = 4 THEN caller[cpu]
               ELSE IF counter[cpu] = 17 THEN "ns"
               ELSE IF On("no_access_first") THEN "none" ELSE gpt[g] IN
    /\ counter[cpu] \in {4, 13, 17}
    /\ gpt' = [gpt EXCEPT ![g] = gpi]
    /\ stale' = stale \union {[granule |-> g, gpi |-> gpt[g]]}
    /\ Advance(cpu) /\ UNCHANGED contents

\* @type: (Str, Int) => Bool;
Invalidate(cpu, g) ==
    LET kept == \/ counter[cpu] = 5 /\ On("invalidate_on_delegate")
                \/ counter[cpu] = 14 /\ On("invalidate_after_no_access")
                \/ counter[cpu] = 18 /\ On("invalidate_on_undelegate") IN
    /\ counter[cpu] \in {5, 14, 18}
    /\ stale' = {old \in stale : old.granule # g \/ ~kept}
    /\ Advance(cpu) /\ UNCHANGED <<gpt, contents>>

\* @type: (Str, Int) => Bool;
Flush(cpu, g) ==
    LET kept == \/ counter[cpu] = 3 /\ On("flush_new_space_on_delegate")
                \/ counter[cpu] = 6 /\ On("flush_old_space_on_delegate")
                \/ counter[cpu] = 15 /\ On("flush_old_space_on_undelegate")
                \/ counter[cpu] = 16 /\ On("flush_new_space_on_undelegate") IN
    /\ counter[cpu] \in {3, 6, 15, 16}
    /\ IF kept THEN Evict(g, IF counter[cpu] \in {3, 15} THEN caller[cpu] ELSE "ns") ELSE UNCHANGED contents
    /\ Advance(cpu) /\ UNCHANGED <<gpt, stale>>

\* @type: Str => Bool;
Unlock(cpu) == counter[cpu] \in {7, 19, 21} /\ Advance(cpu) /\ UNCHANGED <<gpt, stale, contents>>

-------------------------------------------------------------------------------
\* The RMM, the Realm and everyone else

\* @type: (Str, Int) => Bool;
Return(cpu, g) ==
    LET gained == caller[cpu] = "realm" /\ counter[cpu] = 8
        lost == caller[cpu] = "realm" /\ counter[cpu] = 20 IN
    /\ counter[cpu] \in {8, 20, 22}
    /\ states' = [states EXCEPT ![g] = IF gained THEN "DELEGATED" ELSE IF lost THEN "UNDELEGATED" ELSE @]
    /\ IF gained /\ On("scrub_new_granule") THEN CachedWrite(g, "realm", "zero") ELSE UNCHANGED contents
    /\ Runs(cpu, Idle, "", Idle) /\ UNCHANGED <<gpt, stale, promised>>

\* @type: Int => Bool;
Assign(g) ==
    /\ states[g] = "DELEGATED" /\ ~RmmIsBusyWith(g)
    /\ states' = [states EXCEPT ![g] = "DATA"]
    /\ UNCHANGED <<contents, promised>>

\* @type: Int => Bool;
Reclaim(g) ==
    /\ states[g] = "DATA"
    /\ states' = [states EXCEPT ![g] = "DELEGATED"]
    /\ IF On("scrub_used_granule") THEN CachedWrite(g, "realm", "zero") ELSE UNCHANGED contents
    /\ promised' = [promised EXCEPT ![g] = "zero"]

\* @type: Int => Bool;
RealmWrite(g) ==
    /\ states[g] = "DATA" /\ MayPass(g, "realm")
    /\ CachedWrite(g, "realm", "secret")
    /\ promised' = [promised EXCEPT ![g] = "secret"]
    /\ UNCHANGED states

\* The Host, the Secure world or a device, through the cache or past it.
\* @type: (Int, Str) => Bool;
OutsideWrite(g, pas) ==
    /\ pas \in SpacesOf("secure") /\ MayPass(g, pas)
    /\ \/ CachedWrite(g, pas, "foreign")
       \/ memory' = [memory EXCEPT ![g] = "foreign"] /\ UNCHANGED <<line, dirty>>

\* `Did` ends each step, with its name and granule. A refinement passes one that announces nothing.
\* @type: ((Str, Int) => Bool) => Bool;
Steps(Did(_, _)) ==
    \/ /\ UNCHANGED <<gpt, stale, counter, caller, subject>>
       /\ \E g \in Granules :
             \/ /\ UNCHANGED <<states, promised>>
                /\ \E pas \in Spaces :
                      \/ Evict(g, pas) /\ Did("EVICT", g)
                      \/ Prefetch(g, pas) /\ Did("PREFETCH", g)
                      \/ OutsideWrite(g, pas) /\ Did("WRITE", g)
             \/ Assign(g) /\ Did("ASSIGN", g)
             \/ Reclaim(g) /\ Did("RECLAIM", g)
             \/ RealmWrite(g) /\ Did("REALM_WRITE", g)
    \/ \E cpu \in Cpus, g \in Granules :
          \/ Call(cpu, g) /\ Did("EL3_CALL", g)
          \/ /\ subject[cpu] = g
             /\ \/ Lock(cpu) /\ Did("GPT_LOCK", g)
                \/ Check(cpu, g) /\ Did("GPT_CHECK", g)
                \/ Write(cpu, g) /\ Did("GPT_WRITE", g)
                \/ Invalidate(cpu, g) /\ Did("GPT_TLBI", g)
                \/ Flush(cpu, g) /\ Did("FLUSH", g)
                \/ Unlock(cpu) /\ Did("GPT_UNLOCK", g)
                \/ Return(cpu, g) /\ Did("EL3_RETURN", g)

\* @type: (Str, Int) => Bool;
Announced(action, g) == Announce([action |-> action, args |-> [granule |-> g]])

Next == Steps(Announced)
=============================================================================
