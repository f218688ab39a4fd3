import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import tlc2.TLCGlobals;
import tlc2.util.FP64;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.Value;
import util.UniqueString;

/** TLC's overrides for Toolkit.tla, which says what each operator means. */
public final class Toolkit {
    private static final ThreadLocal<Value> announced = new ThreadLocal<>();
    /** "ACTION" for each action that took effect, and "ACTION.condition" for each refusal. */
    private static final Set<String> reached = ConcurrentHashMap.newKeySet();
    private static final Set<String> scripted = ConcurrentHashMap.newKeySet();
    /** Where TLC stands in for closures, its digests must be theirs. */
    static ToLongFunction<Value> fingerprint = value -> value.fingerPrint(FP64.New());

    private Toolkit() {}

    public static Value Announce(Value step) {
        announced.set(step.toRcd());
        if (TLCGlobals.simulator != null) {
            countAnnounced();
        }
        return BoolValue.ValTrue;
    }

    static void countAnnounced() {
        RecordValue label = (RecordValue) announced.get();
        if (label == null) {
            return;
        }
        String action = text(Itf.field(label, "action", null));
        List<Value> failed = Itf.elements(Itf.field(label, "failed", SetEnumValue.EmptySet));
        if (BoolValue.ValTrue.equals(Itf.field(label, "setup", BoolValue.ValFalse))) {
            scripted.add(action);
        } else if (failed.isEmpty()) {
            reached.add(action);
        } else {
            failed.forEach(condition -> reached.add(action + "." + text(condition)));
        }
    }

    static boolean hasTakenEffect(String action) {
        return reached.contains(action) || scripted.contains(action);
    }

    public static Value AsRecord(Value value) {
        Value record = value.toRcd();
        return record == null ? value : record;
    }

    public static Value Given(Value record, Value blank) {
        RecordValue full = (RecordValue) record.toRcd();
        RecordValue blanks = (RecordValue) blank.toRcd();
        List<UniqueString> names = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        for (int i = 0; i < full.names.length; i++) {
            Value unset = blanks.names[i] == full.names[i]
                    ? blanks.values[i] : Itf.field(blanks, full.names[i].toString(), null);
            if (full.values[i] != unset && !full.values[i].equals(unset)) {
                names.add(full.names[i]);
                values.add(full.values[i]);
            }
        }
        return new RecordValue(names.toArray(new UniqueString[0]), values.toArray(new Value[0]), false);
    }

    public static Value Canonical(Value value) {
        return Renaming.canonical(value);
    }

    public static Value Digest(Value value) {
        return new StringValue(Long.toHexString(fingerprint.applyAsLong(value)));
    }

    public static Value Least(Value numbers) {
        return IntValue.gen(Itf.elements(numbers).stream().mapToInt(n -> ((IntValue) n).val).min().getAsInt());
    }

    public static Value Greatest(Value numbers) {
        return IntValue.gen(Itf.elements(numbers).stream().mapToInt(n -> ((IntValue) n).val).max().getAsInt());
    }

    /** The label of the step that this thread has just generated, or null if it had none. */
    static Value takeAnnounced() {
        Value label = announced.get();
        announced.remove();
        return label;
    }

    static Set<String> reached() {
        return new TreeSet<>(reached);
    }

    private static String text(Value string) {
        return ((StringValue) string).val.toString();
    }
}
