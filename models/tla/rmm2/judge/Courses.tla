-------------------------------- MODULE Courses -------------------------------
(* A command of 2.0 on its way: its readings, and how far it has got. *)
EXTENDS Encodings

(* `call` is what is left of it, and `runs` the addresses that it has yet to map. `freed` are *)
(* those that it has unmapped. `odd` says that it has bits or addresses which a firmware need *)
(* not take.                                                                                  *)
(* @typeAlias: course = { call: $call, started: Bool, runs: Seq($run), freed: Seq($run), odd: Bool,
                          lacksLength: Bool, needs: Set(Str) };
*)
(* An operation as the log has shown it. Its buffer may have been read at any of its calls,   *)
(* which gives `courses`, and it may report any of the `refusals` that held then. `answer` is *)
(* that of a command which has taken effect. `unread` counts the entries of reclaimed lists   *)
(* that the Host has not looked at.                                                           *)
(* @typeAlias: pending = { task: $task, courses: Set($course), refusals: Set($task), answer: Set($task),
                           unread: Int, donationFailed: Bool, calls: Int };
*)
\* What a list in the Host's page must say, from `offset` to `last`: `runs`, or what `handle` gives back.
\* @typeAlias: listing = { handle: Str, runs: Seq($run), offset: Int, last: Int };
(* The judge's state is that of 1.0, with these fields. `courses` are those of calls that    *)
(* overlap others, and `withParams` each Realm's initial measurement if it covered its       *)
(* parameters. `mostOpen` is how many operations have been under way at once, and `busy` how *)
(* many calls in a row have made no progress.                                                *)
(* @typeAlias: judged2 = { rmm: $rmm, pending: Str -> $pending, lists: Int -> $listing, courses: Int -> $course,
                           withParams: Int -> (Int -> Str), traits2: Set(Str), mostOpen: Int, busy: Int };
*)
Unread == AsRecord([rmm |-> Inactive, pending |-> Empty, lists |-> Empty, courses |-> Empty, withParams |-> Empty,
                    traits2 |-> {}, mostOpen |-> 0, busy |-> 0] @@ NothingRead)

\* @type: $call => $course;
CourseOf(call) ==
    [call |-> call, started |-> FALSE, runs |-> <<>>, freed |-> <<>>, odd |-> FALSE, lacksLength |-> FALSE,
     needs |-> AllowancesOf(call)]

\* @type: Str => Int;
Count(word) == LET n == Signed(word) IN IF n < 0 THEN Huge ELSE n

\* With the fields that Readings does not fill. An unmap's list has no length in B4.6.89.
\* @type: ($call, Str -> Str) => $call;
WithFields2(call, args) ==
    LET form == FieldOf(args["flags"], "form") IN
    CASE call.name \in Delegations -> [call EXCEPT !.granule = AsPa(args["ipa"])]
      [] call.name \in Maps \union Unmaps ->
            [call EXCEPT !.flags = form, !.buffer = IF form = AddressList THEN AsPa(args["oaddr"]) ELSE NoPa,
                         !.number = IF call.name \in Unmaps THEN PageSize ELSE FieldOf(args["flags"], "list_length"),
                         !.descriptor = IF call.name = "RTT_UNPROT_MAP" THEN [NoPa EXCEPT !.offset = AttributesIn(args["flags"], FALSE)] ELSE @]
      [] call.name \in {"OP_MEM_DONATE", "OP_MEM_RECLAIM"} -> [call EXCEPT !.number = Count(args["number"])]
      [] OTHER -> call

(* The granules of a short range. A call with any other status may begin an operation, or *)
(* have met another call wherever in the Realm that is, and so gets none.                 *)
\* @type: $task => Set(Int);
SpanOf(task) ==
    LET call == task.call
        run == IF call.name \in Delegations /\ call.top.high = call.ipa.high
               THEN [NoRun EXCEPT !.first = call.granule, !.pages = call.top.page - call.ipa.page]
               ELSE IF call.name \in {"RTT_DATA_MAP", "RTT_UNPROT_MAP"} /\ call.flags = OneDescriptor
               THEN Described(task.args["oaddr"]) ELSE NoRun
    IN  IF run.pages \in 1..Fanout /\ IsMemory(run.first) /\ \E status \in {"SUCCESS", "ERROR_INPUT", "ERROR_RTT"} : Says(task, status)
        THEN run.first.granule..(run.first.granule + run.pages - 1) ELSE {}

\* @type: ($judged2, Int, $exchange) => Set($task);
NewTasks2(j, cpu, e) ==
    LET name == AsIn1(Named(e.name)).name
        \* @type: $task => Bool;
        IsWide(task) == \/ name \in OperationNames \union Unmaps \union AddedNames \/ DOMAIN j.pending # {}
                        \/ task.span = {} /\ (name \in Maps \/ (name \in Delegations /\ task.call.top # OneGranuleOn(task.call).top))
                        \/ name \in {"RMM_ACTIVATE", "ATTEST_PLAT_TOKEN_REFRESH"} \/ ~j.rmm.active
        read == {[task EXCEPT !.call = WithFields2(@, e.args)] : task \in NewTasks(j, cpu, name, e.args, e.set)}
        spanned == {[task EXCEPT !.span = SpanOf(task)] : task \in read}
    IN  {[task EXCEPT !.wide = IsWide(task)] : task \in spanned}

-------------------------------------------------------------------------------
\* Readings

\* @type: ($machine, $call) => Bool;
NeedsPlanes(m, call) == Item(m, call, "num_aux_planes", 0) # Zero.value \/ Bits(Item(m, call, "flags1", 0), 1, 2) # 0

\* @type: ($machine, $call) => Bool;
LacksFeatures(m, call) ==
    \/ Count(Item(m, call, "num_aux_planes", 0)) > Offered("max_planes")
    \/ Flag(Item(m, call, "realm_flags", 0), 3) /\ Offered("devices") = 0
    \/ Flag(Item(m, call, "flags1", 0), 1) /\ Offered("indirect_permissions") = 0
    \/ Flag(Item(m, call, "flags1", 0), 2) /\ Offered("ats") = 0

\* @type: ($judged2, $call) => $course;
RealmCourse(j, call) ==
    LET m == j.machine
        flags == Item(m, call, "realm_flags", 0)
        read == [call EXCEPT !.flags = IF FieldOf(flags, "lfa_policy") > 1 THEN 3 ELSE FieldOf(flags, "mec_policy"),
                             !.number = Count(Item(m, call, "ats_plane", 0)), !.size = IF LacksFeatures(m, call) THEN 1 ELSE 0]
    IN  IF ~call.fetched THEN CourseOf(call)
        ELSE [CourseOf(read) EXCEPT !.odd = NeedsPlanes(m, call) \/ FieldOf(flags, "lfa_policy") = 1 \/ And(flags, "0x1ef") # flags
                                            \/ And(Item(m, call, "flags1", 0), "0x7") # Item(m, call, "flags1", 0)
                                            \/ call.realmParams.counters > Platform.counters
                                            \/ call.realmParams.sveLength > Platform.sveLength]

\* @type: ($machine, $call) => Set(Int);
ConfigSizes(m, call) == {Bits(Item(m, call, field, 0), 0, 8) : field \in {"region_size", "granule_size"}}

\* @type: ($machine, $task) => Set($course);
MapCourses(m, task) ==
    LET call == task.call
        listed == call.flags = AddressList /\ ListFailures(m, call) = {}
        descriptors == IF listed THEN DescriptorsIn(m, call) ELSE When(call.flags = OneDescriptor, task.args["oaddr"])
        runs == IF listed THEN RunsIn(m, call) ELSE IF descriptors = {} THEN <<>> ELSE RunsAt(0 :> Public(task.args["oaddr"]), 0, 1)
        isShared == call.name = "RTT_UNPROT_MAP"
        odd == \/ \E each \in descriptors : ~IsWellFormed(each) \/ Described(each).pages = 0 \/ (~isShared /\ ~SaysDelegated(each))
               \/ And(task.args["flags"], IF isShared THEN "0x1fffff" ELSE "0xffff") # task.args["flags"]
               \/ isShared /\ FieldOf(task.args["flags"], "memattr") = ReservedMemAttr
        course == [CourseOf([call EXCEPT !.fetched = listed]) EXCEPT !.runs = runs, !.odd = odd]
        \* @type: $course => $course;
        Again(each) == [each EXCEPT !.call = [@ EXCEPT !.latitude = "remap_succeeds"], !.needs = @ \union {"remap_succeeds"}]
    IN  {course, Again(course)}

\* Each way to read a command, with what its buffer holds now.
\* @type: ($judged2, $task) => Set($course);
CoursesOf(j, task) ==
    LET m == j.machine
        call == task.call
        As(allowance) == CourseOf([call EXCEPT !.latitude = allowance])
    IN
    CASE call.name \in Maps -> MapCourses(m, task)
      [] call.name \in Unmaps ->
            {[each EXCEPT !.odd = \/ And(task.args["flags"], IF call.flags = AddressList THEN "0xffff" ELSE "0x3") # task.args["flags"]
                                  \/ call.flags # AddressList /\ task.args["oaddr"] # Zero.value,
                          !.lacksLength = call.flags = AddressList /\ FieldOf(task.args["flags"], "list_length") = 0] :
                each \in {CourseOf(call)} \union When(call.name # "RTT_DATA_UNMAP", As("unprot_unmap_skips_holes"))}
      [] call.name = "REALM_CREATE" -> {RealmCourse(j, each) : each \in CallsOf(j, task)}
      [] call.name = "RMM_CONFIG_GET" -> {CourseOf(call), As("config_get_before_activation")}
      [] call.name = "RMM_CONFIG_SET" ->
            {[CourseOf([call EXCEPT !.size = IF ConfigSizes(m, call) = {0} THEN 0 ELSE 1]) EXCEPT
                 !.odd = Item(m, call, "region_size", 0) # Zero.value \/ Item(m, call, "granule_size", 0) # Zero.value]}
      [] OTHER -> {CourseOf(each) : each \in CallsOf(j, task)}

\* The call that comes next, with what the RMM itself picks.
\* @type: ($judged2, $course) => $call;
NextCall(j, course) ==
    LET call == course.call
        run == IF course.runs = <<>> THEN NoRun ELSE course.runs[1]
        used == j.machine.vmids
    IN
    CASE call.name \in Maps ->
            [call EXCEPT !.granule = run.first, !.size = run.pages,
                         !.descriptor = IF call.name = "RTT_UNPROT_MAP" /\ "swaps_permissions" \in j.traits2
                                        THEN [@ EXCEPT !.offset = (@ % 64) + 64 * (@ \div 128) + 128 * ((@ \div 64) % 2)] ELSE @]
      [] call.name = "RTT_DATA_UNMAP" /\ "destroys_holes" \in j.traits2 -> [call EXCEPT !.access = "destroys_holes"]
      [] call.name = "REALM_CREATE" ->
            [call EXCEPT !.realmParams = [@ EXCEPT !.vmid = Least(0..Cardinality(used) \ used)],
                         !.access = IF "measures_params" \in j.traits2 THEN "measured" ELSE ""]
      [] OTHER -> call

\* As a call by itself, or else as the operation `handle`.
\* @type: ($judged2, Str, $course) => $attempt;
NextAttempt(j, handle, course) ==
    IF handle = "" THEN Attempt2(j.machine, j.rmm, NextCall(j, course)) ELSE Performed(j.machine, j.rmm, handle, NextCall(j, course))

-------------------------------------------------------------------------------
\* Range commands

\* @typeAlias: progress = { next: $judged2, course: $course, failed: Set($failure) };
\* @type: ($judged2, $course) => $progress;
Starting(j, course) == [next |-> j, course |-> course, failed |-> {}]

\* One step, which stays below `goal`.
\* @type: ($progress, $task, Str, $ipa) => $progress;
Stepped(progress, task, handle, goal) ==
    LET j == progress.next
        course == progress.course
        attempt == NextAttempt(j, handle, [course EXCEPT !.call = [@ EXCEPT !.top = goal]])
        results == attempt.outcome.results
        name == course.call.name
        rest == [course.call EXCEPT !.ipa = results.top, !.granule = IF name \in Delegations THEN AsPa(IpaWord(results.top)) ELSE @]
    IN  IF attempt.outcome.failed # {} THEN [progress EXCEPT !.failed = attempt.outcome.failed]
        ELSE Starting([Succeeded(j, 0, task, attempt.effect, attempt.outcome) EXCEPT !.rmm = attempt.rmm],
                      [course EXCEPT !.call = rest, !.started = TRUE,
                                     !.runs = IF name \in Maps THEN Consumed(@, attempt.effect.size) ELSE @,
                                     !.freed = IF results.count = Blank THEN @
                                               ELSE Joined(@, <<[NoRun EXCEPT !.first = results.granule, !.pages = results.count]>>)])

\* @type: ($progress, $ipa) => Bool;
IsShortOf(progress, goal) == progress.failed = {} /\ Before(progress.course.call.ipa, goal)

\* Up to 2^`power` steps. Doubling keeps the recursion shallow.
RECURSIVE Hurried(_, _, _, _, _)
\* @type: ($progress, $task, Str, $ipa, Int) => $progress;
Hurried(progress, task, handle, goal, power) ==
    IF ~IsShortOf(progress, goal) THEN progress
    ELSE IF power = 0 THEN Stepped(progress, task, handle, goal)
    ELSE CHOOSE whole \in {Hurried(half, task, handle, goal, power - 1) : half \in {Hurried(progress, task, handle, goal, power - 1)}} : TRUE

\* @type: ($progress, $task, Str, $ipa) => $progress;
RunTo(progress, task, handle, goal) ==
    CHOOSE whole \in {Hurried(first, task, handle, goal, 28) : first \in {Hurried(progress, task, handle, goal, 0)}} : TRUE
===============================================================================
