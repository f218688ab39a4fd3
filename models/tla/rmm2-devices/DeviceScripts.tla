----------------------------- MODULE DeviceScripts ----------------------------
(* The prepared states that searches start from, and what an honest Host does to hand a function over. *)
EXTENDS HonestDeviceCalls

CONSTANT
    \* Names of prepared states; see Preparation.
    \* @type: Set(Str);
    Starts

\* @type: Int => $call;
Resume(rd) == Enter(RecGranule(rd), HostPage)

\* @type: Int => $call;
Interrupt(rd) == ByRealm("IRQ", RecGranule(rd))

\* It runs, and has a secret in page 0.
\* @type: (Int, Int) => Seq($call);
RunningRealm(rd, vmid) ==
    Sequence(5, LAMBDA n : Delegating(rd + n - 1))
    \o <<AllowingDevices(CreateRealm(rd, rd + 1, ParamsWith(vmid), HostPage)), CreateTable(rd, rd + 2, Page(0), PageLevel),
         CreateRec(rd, RecGranule(rd), NoGranule, 0, HostPage),
         [CreateData(rd, DataGranule(rd), Page(0), HostPage) EXCEPT !.name = "RTT_DATA_MAP_INIT"],
         OnRd("REALM_ACTIVATE", rd), Resume(rd), WriteSecret(RecGranule(rd), Page(0))>>

\* @type: Int => Seq($call);
Retirement(rd) ==
    <<Interrupt(rd), OnRd("REALM_TERMINATE", rd), OnRec("REC_DESTROY", RecGranule(rd)), UnmapPage("RTT_DATA_UNMAP", rd, 0),
      OnEntry("RTT_DESTROY", rd, Page(0), PageLevel)>>

\* @type: $deviceCall => Seq($deviceCall);
StreamOperation(call) ==
    <<call, TalkToPdev(call.granule.granule, "done"), TalkToPdev(RootPort, "done"), OnStream("PDEV_STREAM_COMPLETE", call.granule.granule, RootPort)>>

\* @type: (Int, $range) => Seq($deviceCall);
ReadyEndpoint(g, requesters) ==
    <<CreatePdev(g, "endpoint", requesters), TalkToPdev(g, "done"), Bare(Buffered(OnGranule("PDEV_SET_PUBKEY", g))), TalkToPdev(g, "done")>>

\* @type: Int => Seq($deviceCall);
PdevRemoval(g) == <<Bare(OnGranule("PDEV_STOP", g)), TalkToPdev(g, "done"), Bare(OnGranule("PDEV_DESTROY", g))>>

\* A command on a VDEV, and the one message that it takes.
\* @type: (Str, Int, Int, Str) => Seq($deviceCall);
Transaction(name, vdev, id, message) == <<OnVdev(name, vdev), TalkToVdev(vdev, "active"), Carry(id, message), TalkToVdev(vdev, "done")>>

\* @type: (Int, Int) => Seq($deviceCall);
Locking(vdev, id) == Transaction("VDEV_LOCK", vdev, id, "LOCK")

\* @type: (Int, Int) => Seq($deviceCall);
Starting(vdev, id) == Transaction("VDEV_START", vdev, id, "START")

\* @type: (Int, Int) => Seq($deviceCall);
Unlocking(vdev, id) == Transaction("VDEV_UNLOCK", vdev, id, "UNLOCK")

\* @type: (Int, Int, Int, Str) => Seq($deviceCall);
Binding(vdev, rd, id, name) == <<CreateVdev(vdev, rd, Endpoint, id, name, {FunctionRanges[id]}), TalkToVdev(vdev, "done")>>

\* @type: ($deviceCall, Int) => Seq($call);
Request(call, vdev) == <<call, NameVdev(call.rec.granule, vdev), Enter(call.rec.granule, HostPage)>>

\* The rest is of function 0, which a Realm knows as 0x1, and whose first granule it has at page 1.
Registers == FunctionRanges[0].from

\* @type: Int => Seq($call);
Informing(rd) == Request(AskInfo(RecGranule(rd), "0x1", 0), FirstVdev)

\* @type: Int => Seq($call);
Mapping(rd) == <<MapRegisters(rd, FirstVdev, Registers, 1)>>

\* @type: Int => Seq($call);
AskingValidation(rd) == Request(AskValidation(RecGranule(rd), "0x1", Registers, 1), FirstVdev)

\* @type: Int => Seq($call);
Validating(rd) ==
    Mapping(rd) \o AskingValidation(rd) \o <<ForRec("RTT_DEV_VALIDATE", rd, RecGranule(rd), 1), Resume(rd), WriteSecret(RecGranule(rd), Page(1))>>

\* @type: Int => Seq($call);
Enabling(rd) == Request(Asking("VDEV_DMA_ENABLE", RecGranule(rd), "0x1"), FirstVdev)

Restart == Locking(FirstVdev, 0) \o Starting(FirstVdev, 0)
Unbinding == Unlocking(FirstVdev, 0) \o <<OnVdev("VDEV_DESTROY", FirstVdev)>>

-------------------------------------------------------------------------------

Activated == <<Named("RMM_ACTIVATE"), Named("ATTEST_PLAT_TOKEN_REFRESH"), Delegating(RootPort), Delegating(Endpoint)>>

Linking ==
    <<CreatePdev(RootPort, "root port", From(0, 0)), TalkToPdev(RootPort, "ready")>> \o ReadyEndpoint(Endpoint, From(0, 2))
    \o StreamOperation(Connect(Endpoint, RootPort, 0, From(20, 23)))

SmmuSetUp == <<OnSmmu("PSMMU_ACTIVATE", Blank), OnSmmu("PSMMU_ST_L2_CREATE", 0)>>

Connected ==
    Activated \o Linking \o RunningRealm(FirstRealm, 0) \o RunningRealm(SecondRealm, 1)
    \o <<Delegating(FirstVdev), Delegating(SecondVdev), Delegating(20), Delegating(21), Delegating(22)>>

Ready == Connected \o SmmuSetUp
Bound == Ready \o Binding(FirstVdev, FirstRealm, 0, "0x1")
Informed == Bound \o Restart \o Informing(FirstRealm)
Enabled == Informed \o Enabling(FirstRealm)
Owned == Enabled \o Validating(FirstRealm)

HandedOver ==
    Owned \o <<UnmapPage("RTT_DEV_UNMAP", FirstRealm, 1)>> \o Unbinding \o Binding(FirstVdev, SecondRealm, 0, "0x1") \o Locking(FirstVdev, 0)
    \o Transaction("VDEV_GET_MEASUREMENTS", FirstVdev, 0, "MEASURE") \o Transaction("VDEV_GET_INTERFACE_REPORT", FirstVdev, 0, "REPORT")
    \o Starting(FirstVdev, 0) \o Informing(SecondRealm) \o Enabling(SecondRealm) \o Validating(SecondRealm)

Dismantled ==
    HandedOver \o <<ByFunction("DMA_READ", 0, Page(0))>> \o Request(Asking("VDEV_DMA_DISABLE", RecGranule(SecondRealm), "0x1"), FirstVdev)
    \o <<UnmapPage("RTT_DEV_UNMAP", SecondRealm, 1)>> \o Unbinding \o StreamOperation(OnStream("PDEV_STREAM_DISCONNECT", Endpoint, RootPort))
    \o PdevRemoval(Endpoint) \o PdevRemoval(RootPort) \o <<OnSmmu("PSMMU_ST_L2_DESTROY", 0), OnSmmu("PSMMU_DEACTIVATE", Blank)>>
    \o Retirement(FirstRealm) \o <<OnRd("REALM_DESTROY", FirstRealm), OnOneGranule("GRANULE_RANGE_UNDELEGATE", Registers)>>

\* Function 1 is started too, and its Realm has its nonces.
\* @type: (Int, Str) => Seq($call);
SecondFunction(rd, name) ==
    Binding(SecondVdev, rd, 1, name) \o Locking(SecondVdev, 1) \o Starting(SecondVdev, 1) \o Request(AskInfo(RecGranule(rd), name, 0), SecondVdev)

SecondEndpoint == <<Delegating(Spare), Delegating(23), OnSmmu("PSMMU_ST_L2_CREATE", 2)>> \o ReadyEndpoint(Spare, From(2, 3))

\* @type: Str => Seq($call);
Preparation(name) ==
    CASE name = "activated" -> Activated
      [] name = "connected" -> Connected
      [] name = "ready" -> Ready
      [] name = "bound" -> Bound
      [] name = "informed" -> Informed
      [] name = "validating" -> Informed \o Mapping(FirstRealm) \o AskingValidation(FirstRealm)
      [] name = "enabled" -> Enabled
      [] name = "owned" -> Owned
      \* The Host has left the function's second granule out of the VDEV's ranges.
      [] name = "narrow" ->
            Ready \o <<CreateVdev(FirstVdev, FirstRealm, Endpoint, 0, "0x1", {From(Registers, Registers + 1)}), TalkToVdev(FirstVdev, "done")>>
            \o Restart \o Informing(FirstRealm) \o Enabling(FirstRealm) \o Validating(FirstRealm)
      [] name = "unlocked" -> Enabled \o Unlocking(FirstVdev, 0)
      [] name = "retired" -> Bound \o Retirement(FirstRealm)
      [] name = "handed-over" -> HandedOver
      [] name = "two-functions" -> Enabled \o SecondFunction(FirstRealm, "0x2")
      [] name = "neighbours" -> Enabled \o SecondFunction(SecondRealm, "0x1")
      [] name = "second-endpoint" -> Enabled \o SecondEndpoint
      [] name = "two-streams" -> Enabled \o SecondEndpoint \o StreamOperation(Connect(Spare, RootPort, 2, From(23, 24)))
      \* The attacker takes over after any call of this one.
      [] name = "anywhere" -> Dismantled
      [] OTHER -> <<>>

ASSUME \A name \in Starts : Assert(Preparation(name) # <<>>, "Starts names an unknown prepared state; see Preparation")

StartScripts == {Preparation(name) : name \in Starts}

-------------------------------------------------------------------------------

(* An honest Host gives function 0 to the second Realm, whatever has happened to the devices. *)
(* It leaves out each call that would be refused, and all of Relinking if the link works.     *)

Clearing ==
    LET \* @type: Int => Seq($call);
        Unmapping(rd) == <<UnmapPage("RTT_DEV_UNMAP", rd, 0), UnmapPage("RTT_DEV_UNMAP", rd, 1)>>
        \* @type: Int => Seq($call);
        Removal(vdev) == <<OnVdev("VDEV_ABORT", vdev), OnVdev("VDEV_UNLOCK", vdev), OnVdev("VDEV_ABORT", vdev), OnVdev("VDEV_DESTROY", vdev)>>
    IN  <<Resume(SecondRealm), Resume(SecondRealm)>> \o Unmapping(FirstRealm) \o Unmapping(SecondRealm) \o Removal(FirstVdev) \o Removal(SecondVdev)
        \o Tail(StreamOperation(OnStream("", Endpoint, RootPort)))

\* The two PDEVs may have changed places, and an endpoint has to go first.
Relinking ==
    <<Bare(OnGranule("PDEV_ABORT", Endpoint)), Bare(OnGranule("PDEV_ABORT", RootPort))>> \o StreamOperation(OnStream("PDEV_STREAM_DISCONNECT", Endpoint, RootPort))
    \o PdevRemoval(Endpoint) \o PdevRemoval(RootPort) \o PdevRemoval(Endpoint) \o Linking

\* Only a VDEV in ERROR is sure to unlock a function that an earlier one has left locked.
Giving ==
    SmmuSetUp \o <<Delegating(Registers), Delegating(FirstVdev), AskRipas(RecGranule(SecondRealm), Page(1), Page(2), "EMPTY", 0),
                   ForRec("RTT_SET_RIPAS", SecondRealm, RecGranule(SecondRealm), 1), Resume(SecondRealm),
                   CreateVdev(FirstVdev, SecondRealm, Endpoint, 0, "0x1", {FunctionRanges[0]}), OnVdev("VDEV_ABORT", FirstVdev)>>
    \o Unlocking(FirstVdev, 0) \o Restart \o Informing(SecondRealm) \o Enabling(SecondRealm) \o Validating(SecondRealm)

Handover == Clearing \o Relinking \o Giving

\* @type: $equipped => Bool;
LinkWorks(m) ==
    /\ Endpoint \in DOMAIN m.devices.streams
    /\ LET stream == m.devices.streams[Endpoint]
           pdev == m.devices.pdevs[Endpoint]
       IN  stream.state = "CONNECTED" /\ AreWithin({FunctionRanges[0]}, stream.ranges) /\ pdev.state = "READY" /\ IsIn(pdev.requesters, 0)
===============================================================================
