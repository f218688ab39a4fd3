import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Value;

/** TLC's override for the root module that engines/instance.py writes. */
public final class RealmcheckRoot {
    private RealmcheckRoot() {}

    /** The last conjunct of a search's every step, so no guard can still rule that step out. */
    public static Value RealmcheckTaken(Value unused) {
        Toolkit.countAnnounced();
        return BoolValue.ValTrue;
    }
}
