---------------------------- MODULE SharingCommands ----------------------------
(* The Host maps its own pages into the unprotected half. Who owns the address  *)
(* does not matter here, because every access to it meets the GPT check.        *)
EXTENDS TableCommands

\* @type: ($stage2, $call) => Set($failure);
SharedAddressFailures(stage2, call) ==
    Then(Input(call.level < FirstBlockLevel, "level_bound"), EntryAddressFailures(stage2, call))
    \union Input(IsProtected(stage2, call.ipa), "ipa_bound")

ReservedMemAttr == 4

(* A descriptor has the address, MemAttr and S2AP; with LPA2, bits 9:8 and      *)
(* 49:48 are address too. TF-RMM also refuses bit 5, the top one of MemAttr.    *)
\* A5.5.11
\* @type: ($stage2, $call) => Set($failure);
DescriptorFailures(stage2, call) ==
    LET attributes == call.descriptor.offset
        memAttr == (attributes \div 4) % 16
        reserved == \/ attributes % 4 # 0 \/ attributes >= (IF stage2.lpa2 THEN 1024 ELSE 256)
                    \/ call.descriptor.high >= 2 ^ (52 - 42)
    IN  Then(Input(reserved \/ memAttr = ReservedMemAttr \/ (memAttr >= 8 /\ call.latitude = "strict"),
                   "attr_valid"),
             Input(call.descriptor.high >= 2 ^ ((IF stage2.lpa2 THEN 50 ELSE 48) - 42), "addr_bound"))
        \union Input(call.level \in FirstBlockLevel..PageLevel
                     /\ ~StartsBlock(call.descriptor.granule, Span(call.level)), "addr_align")

\* B4.3.19
\* @type: ($machine, $call) => $outcome;
RttMapUnprotected(m, call) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
        entry == [hipas |-> "ASSIGNED_NS", ripas |-> "EMPTY", granule |-> call.descriptor.granule,
                  pages |-> Span(call.level), high |-> call.descriptor.high,
                  attributes |-> call.descriptor.offset]
        badInput == SharedAddressFailures(stage2, call) \union DescriptorFailures(stage2, call)
    IN  Unless(m, Then(Then(RdFailures(m, call.rd, "RD"), badInput),
                       WalkFailures(call, walk, ~IsInUse(walk.entry))),
               NoResults, WithEntry(m, stage2, walk, call.ipa, entry))

\* B4.3.22
\* @type: ($machine, $call) => $outcome;
RttUnmapUnprotected(m, call) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
    IN  Destruction(m, call, Then(RdFailures(m, call.rd, "RD"), SharedAddressFailures(stage2, call)), walk,
                    WalkFailures(call, walk, walk.entry.hipas = "ASSIGNED_NS"),
                    WithEntry(m, stage2, walk, call.ipa, Unassigned("EMPTY")))
=============================================================================
