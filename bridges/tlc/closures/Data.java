import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.IntervalValue;
import tlc2.value.impl.ModelValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;
import util.UniqueString;

/** Between TLC's values and ours. */
final class Data {
    private static final Map<String, Datum.Word> NAMES = new HashMap<>();

    private Data() {}

    static Datum.Word name(String text) {
        return NAMES.computeIfAbsent(text, unseen -> new Datum.Word(text, Datum.Word.Kind.NAME));
    }

    static Datum.Word field(String text) {
        Datum.Word word = Datum.Word.of(text);
        word.isField = true;
        return word;
    }

    static Datum from(Value value) {
        if (value instanceof IntValue) {
            return Datum.Num.of(((IntValue) value).val);
        }
        if (value instanceof BoolValue) {
            return Datum.Word.of(((BoolValue) value).val);
        }
        if (value instanceof StringValue) {
            return Datum.Word.of(((StringValue) value).val.toString());
        }
        if (value instanceof ModelValue) {
            return name(value.toString());
        }
        if (value instanceof IntervalValue) {
            return Builtins.interval(((IntervalValue) value).low, ((IntervalValue) value).high);
        }
        if (Itf.isSet(value)) {
            Datum[] items = Itf.elements(value).stream().map(Data::from).toArray(Datum[]::new);
            return Datum.Members.of(items, items.length);
        }
        if (value instanceof RecordValue) {
            Arrays.stream(((RecordValue) value).names).forEach(name -> field(name.toString()));
        }
        FcnRcdValue map = (FcnRcdValue) value.toFcnRcd();
        Datum[] keys = new Datum[map.values.length];
        Arrays.setAll(keys, i -> from(Itf.key(map, i)));
        return Datum.Mapping.unsorted(keys, Arrays.stream(map.values).map(Data::from).toArray(Datum[]::new));
    }

    static Value toTlc(Datum datum) {
        if (datum instanceof Datum.Num) {
            return IntValue.gen(datum.number());
        }
        if (datum instanceof Datum.Word) {
            Datum.Word word = (Datum.Word) datum;
            return word.kind == Datum.Word.Kind.TRUTH ? (word.truth() ? BoolValue.ValTrue : BoolValue.ValFalse)
                    : word.kind == Datum.Word.Kind.NAME ? ModelValue.make(word.text) : new StringValue(word.text);
        }
        if (datum instanceof Datum.Span) {
            return new IntervalValue(((Datum.Span) datum).low, ((Datum.Span) datum).high);
        }
        if (datum instanceof Datum.Members) {
            return new SetEnumValue(toTlc(datum.items()), false).normalize();
        }
        Datum.Mapping map = datum.mapping();
        if (map.isSequence()) {
            return new TupleValue(toTlc(map.values));
        }
        if (map.isRecord()) {
            UniqueString[] names = new UniqueString[map.keys.length];
            Arrays.setAll(names, i -> UniqueString.uniqueStringOf(((Datum.Word) map.keys[i]).text));
            return new RecordValue(names, toTlc(map.values), false).normalize();
        }
        return new FcnRcdValue(toTlc(map.keys), toTlc(map.values), false).normalize();
    }

    /** In TLC's order. Of two records with the same fields, only the first field that differs counts. */
    static boolean precedes(Datum a, Datum b) {
        if (!(a instanceof Datum.Mapping && b instanceof Datum.Mapping && a.mapping().isRecord()
                && Arrays.equals(a.mapping().keys, b.mapping().keys))) {
            return toTlc(a).compareTo(toTlc(b)) < 0;
        }
        return Arrays.stream(a.mapping().keys).filter(key -> a.at(key).id != b.at(key).id)
                .min(Comparator.comparing(key -> UniqueString.uniqueStringOf(key.text()), UniqueString::compareTo))
                .map(key -> precedes(a.at(key), b.at(key))).orElse(false);
    }

    private static Value[] toTlc(Datum[] data) {
        return Arrays.stream(data).map(Data::toTlc).toArray(Value[]::new);
    }
}
