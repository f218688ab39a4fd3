import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import tla2sany.semantic.ASTConstants;
import tla2sany.semantic.AtNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.NumeralNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tla2sany.semantic.SymbolNode;

/** Compiles expressions to closures, which are many times as fast as TLC's evaluator. */
final class Expressions {
    private static final int REMEMBERED_CHOICES = 1024;

    private static final Object AT = new Object();

    final Symbols symbols;
    final Formulas formulas = new Formulas(this);
    final Branches branches = new Branches();
    final Map<OpDefNode, Operator> operators = new IdentityHashMap<>();
    private final Map<OpDefNode, Code> nullary = new IdentityHashMap<>();
    /** Grows whenever something is compiled that is no constant. */
    int dependencies;

    /** The variables, while the closures run. */
    Datum[] state;
    Datum[] next;
    /** The label of the step under way, which is evaluated only if it is wanted. */
    Operator.Argument announced;

    Expressions(Symbols symbols) {
        this.symbols = symbols;
    }

    static Code unsupported(Datum.Unsupported what) {
        return frame -> {
            throw what;
        };
    }

    /** What only TLC can evaluate is an obstacle once it is reached, and not before. */
    Code value(SemanticNode node, Scope scope) {
        int before = dependencies;
        try {
            Code code = compiled(node, scope);
            return dependencies > before || code instanceof Code.Constant ? code : new Code.Constant(code);
        } catch (Datum.Unsupported what) {
            return unsupported(what);
        }
    }

    Code[] values(SemanticNode[] nodes, Scope scope) {
        return Arrays.stream(nodes).map(node -> value(node, scope)).toArray(Code[]::new);
    }

    private Code compiled(SemanticNode node, Scope scope) {
        if (node instanceof NumeralNode) {
            return Code.Constant.of(Datum.Num.of(((NumeralNode) node).val()));
        }
        if (node instanceof StringNode) {
            return Code.Constant.of(Datum.Word.of(Syntax.text(node)));
        }
        Scope.Meaning local = node instanceof AtNode ? scope.find(AT) : symbols.local(node, scope);
        if (local != null && (local.node == null || local.scope.isPrimed || !scope.isPrimed)) {
            return meaning(local);
        }
        String name = symbols.builtIn(node, scope);
        SymbolNode operator = symbols.operator(node, scope);
        if (!name.isEmpty()) {
            return builtIn(name, node, scope);
        }
        if (operator != null && symbols.variables.contains(operator)) {
            return variable(symbols.variables.indexOf(operator), scope.isPrimed);
        }
        if (operator != null && operator.getKind() == ASTConstants.ConstantDeclKind) {
            return Code.Constant.of(Data.name(operator.getName().toString()));
        }
        if (local == null && operator instanceof OpDefNode && !symbols.isInlined(node, scope)) {
            return call((OpDefNode) operator, values(Syntax.operands(node), scope));
        }
        Symbols.Expansion expansion = symbols.expanded(node, scope);
        if (expansion == null) {
            throw new Datum.Unsupported("the construct at " + node.getLocation());
        }
        Code body = value(expansion.node, expansion.scope);
        int[] slots = expansion.slots();
        return slots.length == 0 ? body : frame -> {
            Symbols.clear(frame, slots);
            return body.run(frame);
        };
    }

    private Code meaning(Scope.Meaning meaning) {
        if (meaning.code == null) {
            meaning.code = unsupported(new Datum.Unsupported("a recursive function"));
            Code code = value(meaning.node, meaning.scope);
            boolean isCheap = code instanceof Code.Constant || code instanceof Code.Bound || code instanceof Code.Kept;
            // The next state changes as ways to satisfy an action are tried.
            boolean isKept = !isCheap && !meaning.scope.readsNextState(meaning.node);
            meaning.code = isKept ? new Code.Kept(meaning.kept = meaning.scope.frame.size++, code) : code;
        }
        dependencies += meaning.code instanceof Code.Constant ? 0 : 1;
        return meaning.code;
    }

    private Code variable(int index, boolean isPrimed) {
        dependencies++;
        return !isPrimed ? frame -> state[index] : frame -> {
            if (next[index] == null) {
                throw new Datum.Unsupported("a variable that is read before it is given a value");
            }
            return next[index];
        };
    }

    Code call(OpDefNode definition, Code... arguments) {
        boolean isConstant = definition.getBody().getLevel() == LevelConstants.ConstantLevel && !Syntax.uses(definition, "Announce");
        Operator operator = operators.get(definition);
        if (operator == null) {
            int before = dependencies;
            operators.put(definition, operator = new Operator(isConstant && arguments.length > 0));
            Scope scope = new Scope(operator.frame);
            for (Object parameter : definition.getParams()) {
                scope = scope.with(parameter, Scope.Meaning.of(new Code.Bound(operator.frame.size++)));
            }
            operator.body = value(definition.getBody(), scope);
            dependencies = before;
        }
        dependencies += isConstant ? 0 : 1;
        Code call = operator.call(arguments);
        if (arguments.length > 0 || Syntax.uses(definition, "Announce")) {
            return call;
        }
        return nullary.computeIfAbsent(definition, unseen -> isConstant ? new Code.Constant(call) : oncePerState(call));
    }

    private Code oncePerState(Code code) {
        Object[] last = new Object[2];
        return frame -> {
            if (last[0] != state) {
                last[1] = code.run(frame);
                last[0] = state;
            }
            return (Datum) last[1];
        };
    }

    private Code builtIn(String name, SemanticNode node, Scope scope) {
        SemanticNode[] parts = Syntax.operands(node);
        UnaryOperator<Datum> unary = Builtins.unary(name);
        BinaryOperator<Datum> binary = Builtins.binary(name);
        if (unary != null || binary != null) {
            Code first = value(parts[0], scope);
            Code second = binary == null ? null : value(parts[1], scope);
            return binary == null ? frame -> unary.apply(first.run(frame)) : frame -> binary.apply(first.run(frame), second.run(frame));
        }
        Function<Datum[], Datum> ofWords = WordOperators.named(name);
        if (ofWords != null) {
            Code[] arguments = values(parts, scope);
            return frame -> ofWords.apply(run(arguments, frame));
        }
        switch (name) {
            case "TRUE":
            case "FALSE":
                return Code.Constant.of(Datum.Word.of(name.equals("TRUE")));
            case "BOOLEAN":
                return Code.Constant.of(Datum.Members.of(new Datum[] {Datum.Word.TRUE, Datum.Word.FALSE}, 2));
            case "'":
                return value(parts[0], scope.primed(true));
            case "$IfThenElse":
            case "$Case":
                return choice(node, scope);
            case "$RcdSelect":
                return field(value(parts[0], scope), Data.field(Syntax.text(parts[1])));
            case "$Except":
                return except(parts, scope);
            case "$RcdConstructor":
            case "$SetOfRcds":
                return record(parts, scope, name.equals("$SetOfRcds"));
            case "$Tuple":
            case "$SetEnumerate":
            case "$CartesianProd":
            case "SubSeq":
                return ofAll(name, values(parts, scope));
            case "\\intersect":
            case "\\":
                return sifted(value(parts[0], scope), formulas.within(parts[1], scope), name.equals("\\intersect"));
            case "$SubsetOf":
            case "$BoundedChoose":
                return filtered(node, scope, name.equals("$BoundedChoose"));
            case "$FcnConstructor":
                return isRestriction((OpApplNode) node) ? restriction((OpApplNode) node, scope) : image(node, scope, true);
            case "$SetOfAll":
            case "$NonRecursiveFcnSpec":
                return image(node, scope, !name.equals("$SetOfAll"));
            case "SelectSeq":
                return selection(parts, scope);
            default:
                Code.Test test = formulas.builtIn(name, node, scope);
                return frame -> Datum.Word.of(test.holds(frame));
        }
    }

    static Datum[] run(Code[] codes, Object[] frame) {
        Datum[] values = new Datum[codes.length];
        for (int i = 0; i < codes.length; i++) {
            values[i] = codes[i].run(frame);
        }
        return values;
    }

    private Code choice(SemanticNode node, Scope scope) {
        Choice choice = new Choice(this, node, scope);
        Code[] arms = values(choice.arms, scope);
        return frame -> arms[choice.made(frame)].run(frame);
    }

    private static Code field(Code record, Datum key) {
        return new Code() {
            private int place;

            @Override
            public Datum run(Object[] frame) {
                Datum.Mapping map = record.run(frame).mapping();
                if (place >= map.keys.length || map.keys[place] != key) {
                    Datum value = map.at(key);
                    place = Datum.search(map.keys, key.id);
                    return value;
                }
                return map.values[place];
            }
        };
    }

    private Code except(SemanticNode[] parts, Scope scope) {
        Code code = value(parts[0], scope);
        for (SemanticNode clause : Arrays.asList(parts).subList(1, parts.length)) {
            int old = scope.frame.size++;
            Code[] path = values(Syntax.operands(Syntax.operands(clause)[0]), scope);
            Code change = value(Syntax.operands(clause)[1], scope.with(AT, Scope.Meaning.of(new Code.Bound(old))));
            Code before = code;
            code = frame -> changed(before.run(frame), path, 0, old, change, frame);
        }
        dependencies++;
        return code;
    }

    private static Datum changed(Datum datum, Code[] path, int depth, int old, Code change, Object[] frame) {
        if (depth == path.length) {
            frame[old] = datum;
            return change.run(frame);
        }
        Datum.Mapping map = datum.mapping();
        int index = Datum.search(map.keys, path[depth].run(frame).id);
        return index < 0 ? map : map.with(index, changed(map.values[index], path, depth + 1, old, change, frame));
    }

    private Code record(SemanticNode[] fields, Scope scope, boolean isSet) {
        IntFunction<Datum> name = i -> Data.field(Syntax.text(Syntax.operands(fields[i])[0]));
        Datum[] keys = new Datum[fields.length];
        Arrays.setAll(keys, name);
        Arrays.sort(keys, Datum.BY_ID);
        Code[] parts = new Code[keys.length];
        for (int i = 0; i < keys.length; i++) {
            parts[Datum.search(keys, name.apply(i).id)] = value(Syntax.operands(fields[i])[1], scope);
        }
        return isSet ? frame -> Builtins.functions(keys, run(parts, frame)) : frame -> new Datum.Mapping(keys, run(parts, frame));
    }

    private static Code ofAll(String name, Code[] parts) {
        switch (name) {
            case "$Tuple":
                return frame -> Datum.Mapping.sequence(run(parts, frame));
            case "$SetEnumerate":
                return frame -> Datum.Members.of(run(parts, frame), parts.length);
            case "SubSeq":
                return frame -> Builtins.subsequence(parts[0].run(frame), parts[1].run(frame).number(), parts[2].run(frame).number());
            default:
                return frame -> {
                    Datum.Mapping sets = Datum.Mapping.sequence(run(parts, frame));
                    return Builtins.functions(sets.keys, sets.values);
                };
        }
    }

    private static Code sifted(Code set, Code.Within other, boolean wanted) {
        return frame -> {
            Datum[] items = set.run(frame).items().clone();
            int count = 0;
            for (Datum item : items) {
                if (other.has(frame, item) == wanted) {
                    items[count++] = item;
                }
            }
            return Datum.Members.sorted(items, count);
        };
    }

    private Code filtered(SemanticNode node, Scope scope, boolean chooses) {
        Binder binder = new Binder(this, node, scope);
        Code.Test test = formulas.test(Syntax.operands(node)[0], binder.scope);
        Code passing = sifted(binder.sets[0], (frame, item) -> {
            frame[binder.slots[0]] = item;
            return test.holds(frame);
        }, true);
        return chooses ? remembering(passing) : passing;
    }

    /** TLC's order of values is slow to find. */
    private static Code remembering(Code candidates) {
        long[] sets = new long[REMEMBERED_CHOICES];
        Datum[] choices = new Datum[REMEMBERED_CHOICES];
        return frame -> {
            Datum set = candidates.run(frame);
            int index = (int) set.id & (REMEMBERED_CHOICES - 1);
            if (choices[index] == null || sets[index] != set.id) {
                choices[index] = chosen(set.items());
                sets[index] = set.id;
            }
            return choices[index];
        };
    }

    /** The one that TLC would choose. */
    private static Datum chosen(Datum[] items) {
        if (items.length == 0) {
            throw new Datum.NoValue("CHOOSE has nothing to choose");
        }
        Datum first = items[0];
        for (int i = 1; i < items.length && !(first instanceof Datum.Num); i++) {
            first = Data.precedes(items[i], first) ? items[i] : first;
        }
        return first;
    }

    /** Whether it is [k \in DOMAIN f \ S |-> f[k]], which need not visit every key. */
    private static boolean isRestriction(OpApplNode node) {
        SemanticNode keys = node.getBdedQuantBounds()[0];
        SemanticNode body = Syntax.operands(node)[0];
        if (node.getBdedQuantBounds().length > 1 || node.getBdedQuantSymbolLists()[0].length > 1 || node.isBdedQuantATuple()[0]
                || !Syntax.operator(keys).equals("\\") || !Syntax.operator(Syntax.operands(keys)[0]).equals("DOMAIN")
                || !Syntax.operator(body).equals("$FcnApply")) {
            return false;
        }
        SymbolNode function = nameIn(Syntax.operands(body)[0]);
        return function != null && function == nameIn(Syntax.operands(Syntax.operands(keys)[0])[0])
                && nameIn(Syntax.operands(body)[1]) == node.getBdedQuantSymbolLists()[0][0];
    }

    private static SymbolNode nameIn(SemanticNode node) {
        return node instanceof OpApplNode && ((OpApplNode) node).getOperator().getArity() == 0 ? ((OpApplNode) node).getOperator() : null;
    }

    private Code restriction(OpApplNode node, Scope scope) {
        Code function = value(Syntax.operands(Syntax.operands(node)[0])[0], scope);
        Code dropped = value(Syntax.operands(node.getBdedQuantBounds()[0])[1], scope);
        return frame -> Builtins.without(function.run(frame), dropped.run(frame).items());
    }

    private Code image(SemanticNode node, Scope scope, boolean isFunction) {
        Binder binder = new Binder(this, node, scope);
        Code body = value(Syntax.operands(node)[0], binder.scope);
        if (binder.sets.length == 1) {
            return frame -> {
                Datum[] keys = binder.sets[0].run(frame).items();
                Datum[] values = new Datum[keys.length];
                for (int i = 0; i < keys.length; i++) {
                    frame[binder.slots[0]] = keys[i];
                    values[i] = body.run(frame);
                }
                return isFunction ? new Datum.Mapping(keys, values) : Datum.Members.of(values, values.length);
            };
        }
        return frame -> {
            List<Datum> keys = new ArrayList<>();
            List<Datum> values = new ArrayList<>();
            binder.any(frame, () -> !(values.add(body.run(frame)) && (!isFunction || keys.add(binder.argument(frame)))));
            Datum[] all = values.toArray(new Datum[0]);
            return isFunction ? Datum.Mapping.unsorted(keys.toArray(new Datum[0]), all) : Datum.Members.of(all, all.length);
        };
    }

    private Code selection(SemanticNode[] parts, Scope scope) {
        int slot = scope.frame.size++;
        Code sequence = value(parts[0], scope);
        Symbols.Expansion test = symbols.applied(parts[1], scope, new Code.Bound(slot));
        Code.Test passes = formulas.test(test.node, test.scope);
        dependencies++;
        return frame -> Datum.Mapping.sequence(Arrays.stream(Builtins.elements(sequence.run(frame))).filter(item -> {
            frame[slot] = item;
            return passes.holds(frame);
        }).toArray(Datum[]::new));
    }
}
