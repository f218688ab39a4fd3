import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tlc2.tool.TLCState;
import tlc2.util.FP64;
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

final class TlcEvaluator extends Evaluator<Value> {
    private static final Value[] NONE = {};

    private final Model model;

    TlcEvaluator(Model model) {
        this.model = model;
    }

    @Override
    Value evaluate(String operator, List<Value> arguments) {
        return model.apply(operator, arguments.toArray(NONE), TLCState.Empty);
    }

    @Override
    Value atom(Object json) {
        return json instanceof String ? new StringValue((String) json)
                : json instanceof Integer ? IntValue.gen((Integer) json) : (Boolean) json ? BoolValue.ValTrue : BoolValue.ValFalse;
    }

    @Override
    Value name(String text) {
        return ModelValue.make(text);
    }

    @Override
    Value sequence(List<Value> items) {
        return new TupleValue(items.toArray(NONE));
    }

    @Override
    Value set(List<Value> items) {
        return new SetEnumValue(items.toArray(NONE), false);
    }

    @Override
    Value function(List<Value> keys, List<Value> values) {
        return new FcnRcdValue(keys.toArray(NONE), values.toArray(NONE), false);
    }

    @Override
    Value record(Map<String, Value> fields) {
        UniqueString[] names = fields.keySet().stream().map(UniqueString::uniqueStringOf).toArray(UniqueString[]::new);
        return new RecordValue(names, fields.values().toArray(NONE), false).normalize();
    }

    @Override
    Map<String, Value> fields(Value value) {
        RecordValue record = (RecordValue) value.toRcd();
        Map<String, Value> fields = new HashMap<>();
        for (int i = 0; i < record.names.length; i++) {
            fields.put(record.names[i].toString(), record.values[i]);
        }
        return fields;
    }

    @Override
    List<Value> members(Value value) {
        return Itf.isSet(value) ? Itf.elements(value) : null;
    }

    @Override
    long fingerprint(Value value) {
        return value.fingerPrint(FP64.New());
    }

    @Override
    String encode(Value value) {
        return Itf.encode(value);
    }
}
