--------------------------- MODULE HonestDeviceCalls --------------------------
(* Shorthand for the calls on devices, in scripts and in the attacker's moves. *)
EXTENDS SmallBus, HonestCalls

\* @type: $call => $call;
Buffered(call) == [call EXCEPT !.buffer = Pa(HostPage)]

\* @type: ($call, Int) => $call;
AtPage(call, n) == [call EXCEPT !.ipa = Page(n), !.top = Page(n + 1)]

\* @type: (Str, Int) => $call;
OnOneGranule(name, g) == AtPage(OnGranule(name, g), 0)

\* @type: Int => $call;
Delegating(g) == OnOneGranule("GRANULE_RANGE_DELEGATE", g)

\* @type: $call => $deviceCall;
Bare(call) == WithArguments(call, NoArguments)

\* @type: $call => $deviceCall;
AllowingDevices(call) == WithArguments(call, [NoArguments EXCEPT !.flag = TRUE])

\* @type: (Str, Int) => $deviceCall;
OnSmmu(name, id) == WithArguments(IF name = "PSMMU_ACTIVATE" THEN Buffered(Named(name)) ELSE Named(name), [NoArguments EXCEPT !.smmu = 1, !.id = id])

\* @type: (Int, Str, $range) => $deviceCall;
CreatePdev(g, category, requesters) ==
    WithArguments(Buffered(OnGranule("PDEV_CREATE", g)),
                  [NoArguments EXCEPT !.category = category, !.smmu = 1, !.id = requesters.from, !.requesters = requesters])

\* @type: ($call, Str) => $deviceCall;
Communicating(call, choice) == WithArguments([Buffered(call) EXCEPT !.descriptor = Pa(HostPage)], [NoArguments EXCEPT !.choice = choice])

\* @type: (Int, Str) => $deviceCall;
TalkToPdev(g, choice) == Communicating(OnGranule("PDEV_COMMUNICATE", g), choice)

\* @type: (Str, Int, Int) => $deviceCall;
OnStream(name, endpoint, port) == Bare([OnGranule(name, endpoint) EXCEPT !.target = Pa(port), !.word = Public("s1")])

\* @type: (Int, Int, Int, $range) => $deviceCall;
Connect(endpoint, port, id, range) == [Buffered(OnStream("PDEV_STREAM_CONNECT", endpoint, port)) EXCEPT !.device.id = id, !.device.ranges = {range}]

\* @type: (Int, Int, Int, Int, Str, Set($range)) => $deviceCall;
CreateVdev(g, rd, pdev, id, name, ranges) ==
    WithArguments([Buffered(OnGranule("VDEV_CREATE", g)) EXCEPT !.rd = Pa(rd), !.target = Pa(pdev)],
                  [NoArguments EXCEPT !.id = id, !.name = name, !.ranges = ranges])

\* Its Realm and its PDEV are filled in when the call is made.
\* @type: (Str, Int) => $deviceCall;
OnVdev(name, g) == Bare(IF name = "VDEV_GET_MEASUREMENTS" THEN Buffered(OnGranule(name, g)) ELSE OnGranule(name, g))

\* @type: (Int, Str) => $deviceCall;
TalkToVdev(g, choice) == Communicating(OnGranule("VDEV_COMMUNICATE", g), choice)

\* @type: (Str, Int) => $deviceCall;
OnFunction(name, id) == WithArguments(Named(name), [NoArguments EXCEPT !.id = id])

\* @type: (Int, Str) => $deviceCall;
Carry(id, message) == [OnFunction("DEVICE_MESSAGE", id) EXCEPT !.device.message = message]

\* @type: (Str, Int, $ipa) => $deviceCall;
ByFunction(name, id, ipa) == [OnFunction(name, id) EXCEPT !.ipa = ipa]

\* @type: (Int, Int, Int, Int) => $deviceCall;
MapRegisters(rd, vdev, g, page) ==
    Bare([AtPage(OnRd("RTT_DEV_MAP", rd), page) EXCEPT !.target = Pa(vdev), !.granule = Pa(g), !.size = 1, !.flags = OneDescriptor])

\* @type: (Str, Int, Int) => $deviceCall;
UnmapPage(name, rd, page) == Bare([AtPage(OnRd(name, rd), page) EXCEPT !.flags = NoAddresses])

\* @type: (Str, Int, Int, Int) => $deviceCall;
ForRec(name, rd, rec, page) == Bare([AtPage(OnRd(name, rd), page) EXCEPT !.rec = Pa(rec)])

\* @type: (Str, Int, Str) => $deviceCall;
Asking(name, rec, deviceName) == WithArguments(ByRealm(name, rec), [NoArguments EXCEPT !.name = deviceName])

\* Beside the word that the invariants observe.
\* @type: (Int, Str, Int) => $deviceCall;
AskInfo(rec, deviceName, page) == [Asking("VDEV_GET_INFO", rec, deviceName) EXCEPT !.ipa = [Page(page) EXCEPT !.offset = InfoSize]]

\* @type: (Int, Str, Int, Int) => $deviceCall;
AskValidation(rec, deviceName, g, page) == [AtPage(Asking("VDEV_VALIDATE_MAPPING", rec, deviceName), page) EXCEPT !.granule = Pa(g)]

\* @type: (Int, Int) => $deviceCall;
NameVdev(rec, vdev) == Bare([OnRec("VDEV_COMPLETE", rec) EXCEPT !.granule = Pa(vdev)])

\* The calls in which a Realm passes nonces.
Consents == {"VDEV_VALIDATE_MAPPING", "VDEV_DMA_ENABLE"}
===============================================================================
