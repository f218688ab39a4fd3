// The decision on one access: stage-1 permissions, and then the granule protection check on the
// address that translation gave. The reads of a translation walk are accesses of their own.

enum Ending = { Allowed, Stage1Abort, GranuleAbort, GpcException }

struct Decision = {
  ending : Ending,
  verdict : Verdict,
  pas : Pas,
  fault : GpcFault,
  level : bits(1),
}

$[fmt skip]
function ending_of(fault : GpcFault, state : State, scr : word) -> Ending =
  if fault == NoGpcFault then Allowed
  else if is_gpc_exception(fault, state, scr) then GpcException
  else GranuleAbort

function decide(hardware : Hardware, translation : Stage1Query, granule : GpcQuery) -> Decision = {
  let permission = stage1(hardware, translation);
  let permitted = permission.verdict == Permitted;

  // An access that stage 1 refuses meets no check.
  let gpccr : word = if permitted then granule.gpccr else 0x0000_0000_0000_0000;
  let check = gpc(hardware, { granule with gpccr = gpccr }, permission.state, permission.pas);
  struct {
    ending = if permitted then ending_of(check.fault, permission.state, translation.scr) else Stage1Abort,
    verdict = permission.verdict,
    pas = permission.pas,
    fault = check.fault,
    level = check.level,
  }
}
