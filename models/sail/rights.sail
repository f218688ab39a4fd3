// Sets of rights, and their encodings in PIR and POR.

type rights = bits(4)

let NOTHING : rights = 0b0000
let READ : rights = 0b0001
let EXECUTE : rights = 0b0010
let WRITE : rights = 0b0100
let GCS : rights = 0b1000

function has(rights : rights, any_of : rights) -> bool = (rights & any_of) != NOTHING

function without(rights : rights, lost : rights) -> rights = rights & not_vec(lost)

$[merged]
function only_if(condition : bool, rights : rights) -> rights = if condition then rights else NOTHING

$[merged]
function base_rights(encoding : bits(4)) -> rights =
  match encoding {
    0b0001 => READ,
    0b0010 => EXECUTE,
    0b0011 => READ | EXECUTE,
    0b0101 => READ | WRITE,
    0b0110 => READ | WRITE | EXECUTE,
    0b0111 => READ | WRITE | EXECUTE,
    0b1000 => READ,
    0b1001 => READ | GCS,
    0b1010 => READ | EXECUTE,
    0b1100 => READ | WRITE,
    0b1110 => READ | WRITE | EXECUTE,
    _ => NOTHING,
  }

function takes_overlay(encoding : bits(4)) -> bool = encoding[3 .. 3] == 0b0

function has_wxn(encoding : bits(4)) -> bool = encoding == 0b0110

// The low three bits are the rights themselves. Values with the top bit are reserved.
function overlay_rights(encoding : bits(4)) -> rights = only_if(encoding[3 .. 3] == 0b0, encoding)

$[merged]
function right_needed(access : Access) -> rights =
  match access {
    Load => READ,
    Store => WRITE,
    Fetch => EXECUTE,
    GcsLoad => GCS,
    GcsStore => GCS,
  }
