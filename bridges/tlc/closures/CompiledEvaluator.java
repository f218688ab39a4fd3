import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpDefNode;
import tlc2.tool.TLCState;
import tlc2.value.impl.Value;

/** Evaluates by closures. Whatever has no value there is put to TLC, which may have one, and otherwise says why not. */
final class CompiledEvaluator extends Evaluator<Datum> {
    private static final Datum[] NONE = {};

    private final Model model;
    private final Expressions compiler;
    private final Map<String, Code> calls = new HashMap<>();

    CompiledEvaluator(Model model, ModuleNode root, Map<String, String> replacements) {
        this.model = model;
        compiler = new Expressions(new Symbols(root, replacements));
        Toolkit.fingerprint = value -> Builtins.digest(Data.from(value));
    }

    @Override
    Datum evaluate(String operator, List<Datum> arguments) {
        OpDefNode definition = compiler.symbols.definition(operator);
        if (definition != null && definition.getArity() == arguments.size()) {
            try {
                return calls.computeIfAbsent(operator, unseen -> call(definition)).run(arguments.toArray());
            } catch (Datum.NoValue | Datum.Unsupported beyond) {
                return byTlc(operator, arguments);
            }
        }
        return byTlc(operator, arguments);
    }

    private Code call(OpDefNode definition) {
        Code[] slots = new Code[definition.getArity()];
        Arrays.setAll(slots, Code.Bound::new);
        return compiler.call(definition, slots);
    }

    private Datum byTlc(String operator, List<Datum> arguments) {
        return Data.from(model.apply(operator, arguments.stream().map(Data::toTlc).toArray(Value[]::new), TLCState.Empty));
    }

    @Override
    Datum atom(Object json) {
        return json instanceof String ? Datum.Word.passing((String) json)
                : json instanceof Integer ? Datum.Num.of((Integer) json) : Datum.Word.of((Boolean) json);
    }

    @Override
    Datum name(String text) {
        return Data.name(text);
    }

    @Override
    Datum sequence(List<Datum> items) {
        return Datum.Mapping.sequence(items.toArray(NONE));
    }

    @Override
    Datum set(List<Datum> items) {
        return Datum.Members.of(items.toArray(NONE), items.size());
    }

    @Override
    Datum function(List<Datum> keys, List<Datum> values) {
        return Datum.Mapping.unsorted(keys.toArray(NONE), values.toArray(NONE));
    }

    @Override
    Datum record(Map<String, Datum> fields) {
        Datum[] keys = new Datum[fields.size()];
        int count = 0;
        for (String name : fields.keySet()) {
            keys[count++] = Data.field(name);
        }
        return Datum.Mapping.unsorted(keys, fields.values().toArray(NONE));
    }

    @Override
    Map<String, Datum> fields(Datum value) {
        Datum.Mapping record = value.mapping();
        Map<String, Datum> fields = new TreeMap<>();
        for (int i = 0; i < record.keys.length; i++) {
            fields.put(record.keys[i].text(), record.values[i]);
        }
        return fields;
    }

    @Override
    List<Datum> members(Datum value) {
        return value instanceof Datum.Members ? Arrays.asList(value.items()) : null;
    }

    @Override
    long fingerprint(Datum value) {
        return value.id;
    }

    @Override
    String encode(Datum value) {
        return write(new StringBuilder(), value).toString();
    }

    /** As Itf does. */
    private StringBuilder write(StringBuilder json, Datum value) {
        if (value instanceof Datum.Num) {
            return json.append(value.number());
        }
        if (value instanceof Datum.Word) {
            return json.append(((Datum.Word) value).kind == Datum.Word.Kind.TRUTH ? value.text() : Itf.quote(value.text()));
        }
        if (value instanceof Datum.Members) {
            return array(json.append("{\"#set\":"), value.items()).append('}');
        }
        Datum.Mapping map = value.mapping();
        if (map.isSequence()) {
            return array(json, map.values);
        }
        if (map.isRecord()) {
            int start = json.length();
            fields(map).forEach((name, field) -> write(json.append(",\"").append(name).append("\":"), field));
            json.setCharAt(start, '{');
            return json.append('}');
        }
        json.append("{\"#map\":[");
        for (int i = 0; i < map.keys.length; i++) {
            array(json.append(i > 0 ? "," : ""), map.keys[i], map.values[i]);
        }
        return json.append("]}");
    }

    private StringBuilder array(StringBuilder json, Datum... items) {
        json.append('[');
        for (int i = 0; i < items.length; i++) {
            write(json.append(i > 0 ? "," : ""), items[i]);
        }
        return json.append(']');
    }
}
