import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.ModelValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;
import util.UniqueString;

/**
 * Reads the stepper's requests: compact JSON as Itf writes it, with {"#handle":n} for a value that
 * the stepper holds, {"#like":n,...} for such a record with fields changed, and {"#name":"g1"}
 * for a model value. TLC's jar has no JSON library.
 */
final class ItfReader {
    private final String json;
    private final IntFunction<Value> handles;
    private int at;

    ItfReader(String json, IntFunction<Value> handles) {
        this.json = json;
        this.handles = handles;
    }

    Value read() {
        if (skip("true")) {
            return BoolValue.ValTrue;
        }
        if (skip("false")) {
            return BoolValue.ValFalse;
        }
        if (skip("\"")) {
            return new StringValue(restOfString());
        }
        if (skip("[")) {
            List<Value> items = new ArrayList<>();
            while (!skip("]")) {
                items.add(read());
                skip(",");
            }
            return new TupleValue(items.toArray(new Value[0]));
        }
        return skip("{") ? restOfObject() : number();
    }

    private Value restOfObject() {
        List<UniqueString> names = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        while (skip("\"")) {
            names.add(UniqueString.uniqueStringOf(restOfString()));
            skip(":");
            values.add(read());
            skip(",");
        }
        skip("}");
        switch (names.isEmpty() ? "" : names.get(0).toString()) {
            case "#handle":
                return handles.apply(((IntValue) values.get(0)).val);
            case "#like":
                RecordValue base = (RecordValue) handles.apply(((IntValue) values.get(0)).val);
                Value[] fields = base.values.clone();
                for (int i = 1; i < names.size(); i++) {
                    fields[List.of(base.names).indexOf(names.get(i))] = values.get(i);
                }
                return new RecordValue(base.names.clone(), fields, false).normalize();
            case "#name":
                return ModelValue.make(((StringValue) values.get(0)).val.toString());
            case "#set":
                return new SetEnumValue(((TupleValue) values.get(0)).elems, false);
            case "#map":
                Value[] pairs = ((TupleValue) values.get(0)).elems;
                return new FcnRcdValue(column(pairs, 0), column(pairs, 1), false);
            default:
                return new RecordValue(names.toArray(new UniqueString[0]), values.toArray(new Value[0]), false)
                        .normalize();
        }
    }

    private static Value[] column(Value[] pairs, int index) {
        Value[] column = new Value[pairs.length];
        for (int i = 0; i < pairs.length; i++) {
            column[i] = ((TupleValue) pairs[i]).elems[index];
        }
        return column;
    }

    private String restOfString() {
        StringBuilder text = new StringBuilder();
        while (!skip("\"")) {
            if (skip("\\u")) {
                text.append((char) Integer.parseInt(json.substring(at, at += 4), 16));
            } else if (skip("\\")) {
                text.append("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(json.charAt(at++))));
            } else {
                text.append(json.charAt(at++));
            }
        }
        return text.toString();
    }

    private Value number() {
        int start = at;
        while (json.charAt(at) == '-' || Character.isDigit(json.charAt(at))) {
            at++;
        }
        return IntValue.gen(Integer.parseInt(json.substring(start, at)));
    }

    private boolean skip(String token) {
        boolean found = json.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }
}
