----------------------------- MODULE HonestCalls -----------------------------
(* Shorthand for writing scripts of calls. Arguments are granule numbers.     *)
EXTENDS Calls

\* @type: (Str, Int) => $call;
OnGranule(name, g) == [Named(name) EXCEPT !.granule = Pa(g)]

\* @type: (Str, Int) => $call;
OnRd(name, rd) == [Named(name) EXCEPT !.rd = Pa(rd)]

\* @type: (Str, Int) => $call;
OnRec(name, rec) == [Named(name) EXCEPT !.rec = Pa(rec)]

\* @type: Int => $call;
Delegate(g) == OnGranule("GRANULE_DELEGATE", g)

\* @type: (Int, Int, $realmParams, Int) => $call;
CreateRealm(rd, root, params, buffer) ==
    [OnRd("REALM_CREATE", rd) EXCEPT !.buffer = Pa(buffer),
                                     !.realmParams = [params EXCEPT !.root = Pa(root)]]

\* `aux` is unused where a REC has no auxiliary granule.
\* @type: (Int, Int, Int, Int, Int) => $call;
CreateRec(rd, rec, aux, index, buffer) ==
    [OnRd("REC_CREATE", rd) EXCEPT
        !.rec = Pa(rec), !.buffer = Pa(buffer),
        !.recParams = [@ EXCEPT !.index = index, !.auxCount = Platform.auxCount,
                                !.aux = SubSeq(<<Pa(aux)>>, 1, Platform.auxCount)]]

\* @type: (Str, Int, $ipa, Int) => $call;
OnEntry(name, rd, ipa, level) == [OnRd(name, rd) EXCEPT !.ipa = ipa, !.level = level]

\* @type: (Int, Int, $ipa, Int) => $call;
CreateTable(rd, rtt, ipa, level) == [OnEntry("RTT_CREATE", rd, ipa, level) EXCEPT !.granule = Pa(rtt)]

\* @type: (Int, Int, $ipa) => $call;
CreateUnknownData(rd, data, ipa) ==
    [OnRd("DATA_CREATE_UNKNOWN", rd) EXCEPT !.granule = Pa(data), !.ipa = ipa]

\* @type: (Int, Int, $ipa, Int) => $call;
CreateData(rd, data, ipa, source) ==
    [CreateUnknownData(rd, data, ipa) EXCEPT !.name = "DATA_CREATE", !.buffer = Pa(source), !.flags = 1]

\* @type: (Int, $ipa) => $call;
DestroyData(rd, ipa) == [OnRd("DATA_DESTROY", rd) EXCEPT !.ipa = ipa]

\* @type: (Int, $ipa, $ipa) => $call;
InitRipas(rd, base, top) == [OnRd("RTT_INIT_RIPAS", rd) EXCEPT !.ipa = base, !.top = top]

\* @type: (Int, Int) => $call;
Enter(rec, run) == [OnRec("REC_ENTER", rec) EXCEPT !.buffer = Pa(run)]

\* @type: (Str, Int) => $call;
ByRealm(name, rec) == [OnRec(name, rec) EXCEPT !.word = SecretOf(Nobody)]

\* @type: (Int, $ipa) => $call;
WriteSecret(rec, ipa) == [ByRealm("REALM_WRITE", rec) EXCEPT !.ipa = ipa]

\* @type: (Int, $ipa, $ipa, Str, Int) => $call;
AskRipas(rec, base, top, ripas, flags) ==
    [ByRealm("IPA_STATE_SET", rec) EXCEPT !.ipa = base, !.top = top, !.ripas = ripas, !.flags = flags]
=============================================================================
