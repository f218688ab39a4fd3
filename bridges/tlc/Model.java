import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.OpDefNode;
import tlc2.tool.INextStateFunctor;
import tlc2.tool.ITool;
import tlc2.tool.StateVec;
import tlc2.tool.TLCState;
import tlc2.util.Context;
import tlc2.value.impl.Value;

/** A loaded specification: its operators, initial states and labelled steps. */
final class Model {
    static final class Step {
        final Value label;
        final TLCState state;

        Step(Value label, TLCState state) {
            this.label = label;
            this.state = state;
        }

        String json() {
            String step = label == null ? "{}" : Itf.encode(label);
            return "{\"step\":" + step + ",\"state\":" + Itf.encode(state) + "}";
        }
    }

    private final ITool tool;

    Model(ITool tool) {
        this.tool = tool;
    }

    Value apply(String operator, Value[] arguments, TLCState state) {
        OpDefNode definition = Dialect.rootModule(tool).getOpDef(operator);
        if (definition == null || definition.getArity() != arguments.length) {
            throw new IllegalArgumentException(
                    "the model has no operator " + operator + " of " + arguments.length + " arguments");
        }
        Context context = Context.Empty;
        FormalParamNode[] parameters = definition.getParams();
        for (int i = 0; i < parameters.length; i++) {
            context = context.cons(parameters[i], arguments[i]);
        }
        return (Value) tool.eval(definition.getBody(), context, state);
    }

    List<Step> initialSteps() {
        List<Step> steps = new ArrayList<>();
        StateVec states = tool.getInitStates();
        for (int i = 0; i < states.size(); i++) {
            steps.add(new Step(null, states.elementAt(i)));
        }
        return steps;
    }

    /** The first initial state in which an invariant or a property fails. */
    TLCState badInitialState() {
        return initialSteps().stream().map(step -> step.state)
                .filter(state -> Stream.of(tool.getInvariants(), tool.getImpliedInits()).flatMap(Arrays::stream)
                        .anyMatch(formula -> !tool.isValid(formula, state)))
                .findFirst().get();
    }

    List<Step> stepsFrom(TLCState state) {
        List<Step> steps = new ArrayList<>();
        // A proxy, because the interface has different methods in different versions of TLC.
        Object collector = Proxy.newProxyInstance(
                Model.class.getClassLoader(), new Class<?>[] {INextStateFunctor.class},
                (proxy, method, arguments) -> {
                    if (method.getName().equals("addElement")) {
                        steps.add(new Step(Toolkit.takeAnnounced(), (TLCState) arguments[arguments.length - 1]));
                    }
                    Class<?> result = method.getReturnType();
                    return result == boolean.class ? (Object) false : result == Object.class ? proxy : null;
                });
        Toolkit.takeAnnounced();
        tool.getNextStates((INextStateFunctor) collector, state);
        return steps;
    }
}
