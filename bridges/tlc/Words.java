import java.util.Arrays;
import tlc2.value.impl.Value;

/** TLC's overrides for Words.tla. */
public final class Words {
    private Words() {}

    public static Value Bits(Value word, Value low, Value width) {
        return applied("Bits", word, low, width);
    }

    public static Value Hex(Value high, Value shift, Value middle, Value low) {
        return applied("Hex", high, shift, middle, low);
    }

    public static Value And(Value word, Value mask) {
        return applied("And", word, mask);
    }

    public static Value Or(Value words) {
        return applied("Or", words);
    }

    public static Value Low(Value word, Value width, Value signed) {
        return applied("Low", word, width, signed);
    }

    public static Value OneOf(Value words) {
        return applied("OneOf", words);
    }

    public static Value Masked(Value word, Value mask) {
        return applied("Masked", word, mask);
    }

    public static Value PartOf(Value name, Value n) {
        return applied("PartOf", name, n);
    }

    public static Value Recalls(Value word, Value old) {
        return applied("Recalls", word, old);
    }

    public static Value Excused(Value allowance, Value word) {
        return applied("Excused", allowance, word);
    }

    public static Value Excuse(Value allowed, Value word) {
        return applied("Excuse", allowed, word);
    }

    public static Value IsKnown(Value word) {
        return applied("IsKnown", word);
    }

    public static Value Sha(Value algorithm, Value size, Value words) {
        return applied("Sha", algorithm, size, words);
    }

    private static Value applied(String name, Value... arguments) {
        return Data.toTlc(WordOperators.named(name).apply(Arrays.stream(arguments).map(Data::from).toArray(Datum[]::new)));
    }
}
