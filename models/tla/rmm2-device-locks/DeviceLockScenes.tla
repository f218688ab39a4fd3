--------------------------- MODULE DeviceLockScenes ---------------------------
(* The machine of the searches, and the prepared states that they start from. Each has an *)
(* active Realm with a REC and a page, a second one with only its root, and two PDEVs.    *)
(* Unlike those of DeviceScripts.tla, its granules can be put in the opposite order.      *)
EXTENDS DeviceLockMoves

CONSTANTS
    \* Names of prepared states; see Scene.
    \* @type: Set(Str);
    Scenes,
    \* Whether addresses are in the opposite order, which turns round each pair of locks.
    \* @type: Bool;
    Mirrored

\* @type: Int => Int;
Placed(g) == IF Mirrored THEN 24 - g ELSE g

\* What a command finds by itself lies both below and above what it holds. Only "ready" has the second PDEVs.
SecondEndpoint == Placed(7)
OwnRoot == Placed(8)
OtherRd == Placed(9)
OwnRec == Placed(10)
OwnEndpoint == Placed(11)
OwnVdev == Placed(12)
OwnPort == Placed(13)
OwnRd == Placed(14)
OwnTable == Placed(15)
OwnPage == Placed(16)
OtherRoot == Placed(17)
SecondPort == Placed(18)
SceneRam == {Placed(g) : g \in 7..18}

\* Two functions, each with a block of two granules. The Host names only the first one's.
OwnRegisters == IF Mirrored THEN 2 ELSE 20
SceneBus ==
    [memory |-> {From(OwnRegisters, OwnRegisters + 4)}, streams |-> <<2>>, tableSize |-> 2,
     functions |-> (0 :> From(OwnRegisters, OwnRegisters + 2)) @@ (1 :> From(OwnRegisters + 2, OwnRegisters + 4))]
SceneGranules == SceneRam \union {OwnRegisters, OwnRegisters + 1}
ScenePlatform == [BusPlatform EXCEPT !.banks = <<[granules |-> {HostPage} \union SceneRam \union OwnRegisters..(OwnRegisters + 3), pas |-> "ns"]>>]

-------------------------------------------------------------------------------

\* @type: (Int, Int, Int) => Seq($call);
BareRealm(rd, root, vmid) == <<Delegating(rd), Delegating(root), AllowingDevices(CreateRealm(rd, root, ParamsWith(vmid), HostPage))>>

\* @type: (Int, Int, Int) => Seq($call);
Unkeyed(endpoint, port, id) ==
    <<Delegating(endpoint), CreatePdev(endpoint, "endpoint", From(id, id + 1)), TalkToPdev(endpoint, "done"),
      Delegating(port), CreatePdev(port, "root port", From(id, id)), TalkToPdev(port, "ready")>>

\* @type: Int => Seq($call);
Keyed(endpoint) == <<Bare(Buffered(OnGranule("PDEV_SET_PUBKEY", endpoint))), TalkToPdev(endpoint, "done")>>

\* @type: Int => Seq($call);
Stopping(pdev) == <<Bare(OnGranule("PDEV_STOP", pdev)), TalkToPdev(pdev, "done")>>

\* @type: ($deviceCall, Int) => $deviceCall;
OfRealm(call, rd) == [call EXCEPT !.rd = Pa(rd), !.target = Pa(OwnEndpoint)]

\* @type: Int => Seq($call);
BoundTo(rd) == <<CreateVdev(OwnVdev, rd, OwnEndpoint, 0, VdevName, {Bus.functions[0]}), OfRealm(TalkToVdev(OwnVdev, "done"), rd)>>

\* The device has accepted, and the RMM has yet to hear of it.
\* @type: (Str, Str) => Seq($call);
Accepting(name, message) == <<OfRealm(OnVdev(name, OwnVdev), OwnRd), OfRealm(TalkToVdev(OwnVdev, "active"), OwnRd), Carry(0, message)>>

\* @type: Str => Seq($call);
Scene(name) ==
    LET unkeyed == <<Named("RMM_ACTIVATE"), Named("ATTEST_PLAT_TOKEN_REFRESH")>> \o BareRealm(OwnRd, OwnRoot, 0) \o BareRealm(OtherRd, OtherRoot, 1)
                   \o <<Delegating(OwnTable), CreateTable(OwnRd, OwnTable, Page(0), PageLevel),
                        Delegating(OwnRec), CreateRec(OwnRd, OwnRec, NoGranule, 0, HostPage),
                        Delegating(OwnPage), [CreateData(OwnRd, OwnPage, Page(0), HostPage) EXCEPT !.name = "RTT_DATA_MAP_INIT"],
                        OnRd("REALM_ACTIVATE", OwnRd), Delegating(OwnVdev), Delegating(OwnRegisters), Delegating(OwnRegisters + 1)>>
                   \o Unkeyed(OwnEndpoint, OwnPort, 0)
        keyed == unkeyed \o Keyed(OwnEndpoint) \o <<OnSmmu("PSMMU_ACTIVATE", Blank)>>
        connecting == keyed \o <<OnSmmu("PSMMU_ST_L2_CREATE", 0), Connect(OwnEndpoint, OwnPort, 0, Bus.functions[0]), TalkToPdev(OwnEndpoint, "done")>>
        through == Append(connecting, TalkToPdev(OwnPort, "done"))
        connected == Append(through, OnStream("PDEV_STREAM_COMPLETE", OwnEndpoint, OwnPort))
        unlocked == connected \o BoundTo(OwnRd)
        heard == [OfRealm(TalkToVdev(OwnVdev, "done"), OwnRd) EXCEPT !.device.nonce = KnownNonce]
        locking == unlocked \o Accepting("VDEV_LOCK", "LOCK")
        locked == Append(locking, heard)
        enter == Enter(OwnRec, HostPage)
        Asked(call) == <<enter, RealmsRequest(call, OwnRec)>>
        Matched(call) == Append(Asked(call), NameVdev(OwnRec, OwnVdev))
        mapping == locked \o Append(Matched("VDEV_VALIDATE_MAPPING"), enter)
    IN
    CASE name = "stopped" -> unkeyed \o Stopping(OwnPort)
      [] name = "ready" -> keyed \o Unkeyed(SecondEndpoint, SecondPort, 1) \o Keyed(SecondEndpoint)
      [] name = "connecting" -> connecting
      [] name = "through" -> through
      [] name = "connected" -> Append(connected, OnRd("REALM_TERMINATE", OtherRd))
      [] name = "retired" -> connected \o Stopping(OwnEndpoint) \o Stopping(OwnPort)
      [] name = "block" -> connected \o BoundTo(OtherRd)
      [] name = "unlocked" -> unlocked \o Matched("VDEV_GET_INFO")
      [] name = "locking" -> Append(locking, enter)
      [] name = "asked" -> locked \o Asked("VDEV_DMA_ENABLE")
      [] name = "started" -> locked \o Append(Accepting("VDEV_START", "START"), heard) \o Matched("VDEV_DMA_ENABLE")
      [] name = "mapped" -> Append(mapping, MapRegisters(OwnRd, OwnVdev, OwnRegisters, 1))
      [] name = "failed" -> mapping \o <<OfRealm(OnVdev("VDEV_GET_MEASUREMENTS", OwnVdev), OwnRd), OfRealm(OnVdev("VDEV_ABORT", OwnVdev), OwnRd),
                                         UnmapPage("RTT_DATA_UNMAP", OwnRd, 0)>>
      [] OTHER -> Assert(FALSE, "Scenes names an unknown prepared state; see Scene")

SceneScripts == {Scene(name) : name \in Scenes}
===============================================================================
