------------------------------ MODULE Rmm2Devices -----------------------------
(* RMM 2.0 with devices, and each call as one step. After a script, the Host, the Realms and the *)
(* devices do whatever they can. At any point the Host may turn honest, and hand a function over. *)
EXTENDS Rmm2State, DeviceMoves, DeviceScripts, DeviceWishes

CONSTANT
    \* Whether the Host may turn honest.
    \* @type: Bool;
    Relenting

VARIABLES
    \* @type: $told;
    told,
    \* How far an honest Host has got with Handover, or 0.
    \* @type: Int;
    handover,
    \* History, read only by invariants: what Realms have stored in their devices,
    \* @type: Set($write);
    deviceWords,
    \* and which of their wishes a step has ever broken.
    \* @type: Set(Str);
    brokenWishes

DevicesInit ==
    /\ machine = DeviceBoot /\ rmm = Inactive /\ script \in Scripts /\ promises = Empty
    /\ told = {} /\ handover = 0 /\ deviceWords = {} /\ brokenWishes = {}

\* @type: ($deviceCall, $outcome) => $label;
DeviceLabel(call, outcome) ==
    LET label == Label(NoCall, outcome)
        args == [call EXCEPT !.name = ""]
    IN  [label EXCEPT !.action = call.name,
                      !.args = IF ArgumentsOf(call) = NoArguments THEN Given(Bare(args), Bare(NoCall))
                               ELSE Given([args EXCEPT !.device = Given(@, NoArguments)], Bare(NoCall))]

\* @type: $deviceCall => $attempt;
AttemptOf(call) == DeviceAttempt(machine, rmm, AsIn1(call))

\* @type: ($deviceCall, $attempt) => Bool;
DeviceStep(call, attempt) ==
    LET outcome == attempt.outcome IN
    /\ rmm' = attempt.rmm
    /\ IF outcome.failed # {} THEN UNCHANGED <<machine, promises, told, deviceWords, brokenWishes>>
       ELSE /\ machine' = IF call.name = "REALM_DESTROY" THEN WithOrphansLabelled(outcome.next) ELSE outcome.next
            /\ promises' = PromisesIn(machine', Pages, promises, OwnRamWrites(machine, call))
            /\ told' = {each \in told : each.rd \in DOMAIN machine'.realms} \union NoncesTold(machine, call, outcome)
            /\ deviceWords' = DeviceWordsAfter(machine, call, machine', deviceWords)
            /\ brokenWishes' = brokenWishes \union When(IsMisdirected(machine, call, outcome) \/ HasStaleRequest(outcome.next), "device")
                               \union When(RevivesStream(machine, outcome.next), "stream")
                               \union When(MisplacesObject(machine, call, outcome.next), "granule")
                               \union When(ChangesDeviceRipasUnasked(machine, call, outcome.next, Pages), "RIPAS")
                               \union When(MisstatesValidation(machine, call, outcome.results), "RIPAS")
                               \union When(ReadsProtectedBuffer(machine, call), "arguments")
    /\ Announce([DeviceLabel(call, outcome) EXCEPT !.setup = script # <<>>])

\* An honest Realm passes the nonces of the device that it names, if it has been told them.
\* @type: $deviceCall => $deviceCall;
Honestly(call) ==
    LET rd == RecOf(machine, call).rd
        current == {vdev.nonces : vdev \in {each \in Values(machine.devices.vdevs) : each.rd = rd /\ each.name = call.device.name}}
        known == {nonces \in current : [rd |-> rd, nonces |-> nonces] \in told}
    IN  IF call.name \notin Consents THEN WithBinding(machine, told, call)
        ELSE [call EXCEPT !.device.nonces = IF known = {} THEN @ ELSE CHOOSE nonces \in known : TRUE]

ScriptedStep ==
    \E call \in {Honestly(Head(script))} : \E attempt \in {AttemptOf(call)} :
        /\ Assert(attempt.outcome.failed = {} /\ attempt.outcome.results.status \in {"", "SUCCESS", "accepted"}, "A set-up call was refused")
        /\ script' \in {Tail(script)} \union When("anywhere" \in Starts, <<>>)
        /\ UNCHANGED handover
        /\ DeviceStep(call, attempt)

AttackersStep ==
    \E name \in Issued : \E call \in DeviceMoves(machine, rmm, told, name) : \E attempt \in {AttemptOf(call)} :
        UNCHANGED <<script, handover>> /\ DeviceStep(call, attempt)

\* The place of the next call of Handover that succeeds, or one beyond its end.
RECURSIVE NextInHandover(_)
\* @type: Int => Int;
NextInHandover(n) ==
    IF n > Len(Handover) THEN n
    ELSE IF n = Len(Clearing) + 1 /\ LinkWorks(machine) THEN NextInHandover(n + Len(Relinking))
    ELSE IF CanBeMade(machine, Handover[n]) /\ AttemptOf(Honestly(Handover[n])).outcome.failed = {} THEN n ELSE NextInHandover(n + 1)

HonestStep ==
    \E n \in {NextInHandover(handover + 1)} :
        /\ n <= Len(Handover) /\ handover' = n /\ UNCHANGED script
        /\ \E call \in {Honestly(Handover[n])} : \E attempt \in {AttemptOf(call)} : DeviceStep(call, attempt)
===============================================================================
