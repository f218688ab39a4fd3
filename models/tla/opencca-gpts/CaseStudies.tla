------------------------------ MODULE CaseStudies ------------------------------
(* OpenCCA's two case studies (6), step by step on several CPUs. Two-GPT keeps a *)
(* second table, in which delegated memory is Non-secure and the rest is Root.   *)
(* A shadow GPT is a copy of a template. The board enforces none of them, so an  *)
(* access here is what hardware would permit that did.                           *)
EXTENDS Hardware, El3, Toolkit

CONSTANTS
    \* They share one descriptor, which EL3 reads and writes whole.
    \* @type: Set(Int);
    Granules,
    \* @type: Set(Str);
    Cpus

(* `job` is "delegate" or "undelegate", or the table that is being built. `table` *)
(* is the one whose code is running, and `read` the descriptor that it has read.  *)
(* @typeAlias: job = { job: Str, world: Str, granule: Int, table: Str, todo: Seq($instruction),
                       read: Int -> Str };
*)
CaseStudyTypes == TRUE

VARIABLES
    \* "first" and "second", and "template" and "shadow" once they exist.
    \* @type: Str -> (Int -> Str);
    gpts,
    \* @type: Str -> $job;
    jobs,
    \* The tables whose lock is taken. The first's covers the template and the shadow.
    \* @type: Set(Str);
    locked,
    \* The RMM's record of what it has been given.
    \* @type: Set(Int);
    delegated

vars == <<gpts, jobs, locked, delegated>>

\* Stands for no granule.
Whole == -1

\* @type: (Str, Str) => Str;
GpiIn(table, gpi) ==
    IF table # "second" THEN gpi ELSE CASE gpi = "realm" -> "ns" [] gpi = "ns" -> "root" [] OTHER -> gpi

\* TF-A's steps, less the maintenance of caches, which `delegation` checks.
\* @type: (Str, Str) => Seq($instruction);
Changing(world, direction) ==
    LET \* @type: $instruction => Bool;
        OnTable(instruction) == instruction.op \in {"check", "write"}
    IN  SelectSeq(IF direction = "delegate" THEN Delegating(world) ELSE Undelegating(world), OnTable)

\* @type: (Str, Str) => Seq($instruction);
OnFirst(world, direction) ==
       Locking \o Changing(world, direction)
    \o Guarded("update_template", Instruction("update", "template"))
    \o Guarded("update_shadows", Instruction("update", "shadow"))
    \o Unlocking

\* @type: (Str, Seq($instruction)) => Seq($instruction);
UnderLock(safeguard, instructions) == Guarded(safeguard, Locking) \o instructions \o Guarded(safeguard, Unlocking)

\* The paper duplicates the code of the first table, and so its lock.
\* @type: $job => Seq($instruction);
OnSecond(job) ==
    IF job.world = "realm" /\ (job.job = "delegate" \/ On("restore_second_gpt"))
    THEN UnderLock("lock_second_gpt", Changing("realm", job.job)) ELSE <<>>

\* @type: Str => Seq($instruction);
Building(table) ==
    UnderLock("copy_under_lock",
              Instruction("copy", IF table = "template" THEN "first" ELSE "template") \o Instruction("install", table))

Init ==
    /\ gpts = ("first" :> PutAll(Empty, Granules, "ns")) @@ ("second" :> PutAll(Empty, Granules, "root"))
    /\ jobs = Empty /\ locked = {} /\ delegated = {}

\* @type: (Str, Str, Str, Int, Seq($instruction)) => Bool;
Start(cpu, name, world, g, todo) ==
    /\ jobs' = Put(jobs, cpu, [job |-> name, world |-> world, granule |-> g, table |-> "first", todo |-> todo,
                               read |-> Empty])
    /\ UNCHANGED <<gpts, locked, delegated>>

\* The RMM holds a granule's lock for the whole of a command. Nothing holds back the Secure world.
\* @type: (Str, Str, Str, Int) => Bool;
Call(cpu, world, direction, g) ==
    /\ world = "realm" =>
          /\ \A job \in Values(jobs) : job.world = "realm" => job.granule # g
          /\ (g \in delegated) = (direction = "undelegate")
    /\ Start(cpu, direction, world, g, OnFirst(world, direction))
    /\ Announce([action |-> "CALL", args |-> [cpu |-> cpu, world |-> world, direction |-> direction, granule |-> g]])

\* The template is made once, at any time.
\* @type: (Str, Str) => Bool;
Build(cpu, table) ==
    /\ table \notin DOMAIN gpts \union {job.job : job \in Values(jobs)}
    /\ table = "shadow" => "template" \in DOMAIN gpts
    /\ Start(cpu, table, "root", Whole, Building(table))
    /\ Announce([action |-> "BUILD", args |-> [cpu |-> cpu, table |-> table]])

\* @type: $instruction => Bool;
IsUnlock(instruction) == instruction.op = "unlock"

\* @type: Str => Bool;
Execute(cpu) ==
    LET job == jobs[cpu]
        next == Head(job.todo)
        op == next.op
        g == job.granule
        gpi == GpiIn(job.table, next.space)
        refused == op = "check" /\ gpts[job.table][g] # gpi
        read == CASE op = "check" /\ ~refused -> gpts[job.table]
                  [] op = "copy" -> gpts[next.space]
                  [] op \in {"unlock", "install"} -> Empty
                  [] OTHER -> job.read
        \* A refused call only lets go of its lock, and goes on to no other table.
        going == IF refused THEN [job EXCEPT !.job = "refused", !.world = "root", !.todo = SelectSeq(@, IsUnlock)]
                 ELSE [job EXCEPT !.todo = Tail(@), !.read = read]
        after == IF going.todo = <<>> /\ going.table = "first"
                 THEN [going EXCEPT !.table = "second", !.todo = OnSecond(going)] ELSE going
        succeeds == after.todo = <<>> /\ after.world = "realm"
    IN
    /\ op = "lock" => job.table \notin locked
    /\ locked' = CASE op = "lock" -> locked \union {job.table} [] op = "unlock" -> locked \ {job.table} [] OTHER -> locked
    /\ gpts' = CASE op = "write" -> Put(gpts, job.table, Put(job.read, g, gpi))
                 [] op = "install" -> Put(gpts, next.space, job.read)
                 [] op = "update" /\ next.space \in DOMAIN gpts ->
                        Put(gpts, next.space, Put(gpts[next.space], g, gpts["first"][g]))
                 [] OTHER -> gpts
    /\ jobs' = IF after.todo = <<>> THEN Drop(jobs, cpu) ELSE Put(jobs, cpu, after)
    /\ delegated' = IF ~succeeds THEN delegated
                    ELSE IF job.job = "delegate" THEN delegated \union {g} ELSE delegated \ {g}
    /\ Announce([action |-> "STEP", args |-> [cpu |-> cpu, op |-> op, table |-> job.table, space |-> gpi, granule |-> g],
                 failed |-> When(refused, "gran_gpt")])

\* Whether software that runs under the table reaches the granule as Non-secure memory.
\* @type: (Str, Int) => Bool;
Grants(table, g) == table \in DOMAIN gpts /\ Permits(gpts[table][g], "ns")

\* It changes nothing, but shows that neither table holds by refusing everything.
\* @type: (Str, Int) => Bool;
Use(table, g) ==
    /\ Grants(table, g) /\ UNCHANGED vars
    /\ Announce([action |-> IF table = "second" THEN "USE_SECOND" ELSE "USE_SHADOW", args |-> [granule |-> g]])

Next ==
    \/ \E cpu \in Cpus \ DOMAIN jobs :
          \/ \E world \in {"realm", "secure"}, direction \in {"delegate", "undelegate"}, g \in Granules :
                Call(cpu, world, direction, g)
          \/ \E table \in {"template", "shadow"} : Build(cpu, table)
    \/ \E cpu \in DOMAIN jobs : Execute(cpu)
    \/ \E table \in {"second", "shadow"}, g \in Granules : Use(table, g)
=============================================================================
