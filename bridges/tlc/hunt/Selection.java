import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * Which steps of a state are tried: those of some kinds, and a sample where there are many.
 * A model's quantifiers range over actions' names or over records that have one, so a kind is known early.
 */
final class Selection {
    private static final Datum NAME = Datum.Word.of("name");
    private static final Datum[] NONE = {};
    private static final int MOST_CALLS = 100_000;

    private final Set<Datum> actions;
    private final SplittableRandom random;
    /** "ACTION" for each that has taken effect, and "ACTION.condition" for each refusal. */
    final Set<String> reached;

    /** The variables whose change alone is no step. */
    boolean[] counters;
    /** Null for all of them. */
    Set<Datum> kinds;
    /** How many members of one kind a quantifier tries. */
    int breadth = Integer.MAX_VALUE;
    /** Whether steps that change nothing are noted too, which takes time. */
    boolean isThorough = true;
    /** That of the step under way, once it is known. */
    Datum kind;
    /** Of the last state: whether it had any step at all, and whether some step had no value. */
    boolean hadStep;
    boolean hadError;
    boolean hasSampled;
    boolean hasFollowed;

    /** What each quantifier has chosen for the step under way, and what they chose for each call. */
    private final List<Datum> choices = new ArrayList<>();
    private final Map<Long, Datum[]> choicesFor = new HashMap<>();
    private Datum[] preferred = NONE;

    Selection(Set<Datum> actions, SplittableRandom random, Set<String> reached) {
        this.actions = actions;
        this.random = random;
        this.reached = reached;
    }

    Selection of(Set<Datum> kinds, int breadth) {
        this.kinds = kinds;
        this.breadth = breadth;
        preferred = NONE;
        hasFollowed = false;
        return this;
    }

    /** The steps of one kind. To make the same call `exactly`, each quantifier chooses as it did then, if it can. */
    Selection like(Machine.Move model, boolean exactly, int breadth) {
        of(Set.of(model.kind), breadth);
        preferred = exactly ? choicesFor.getOrDefault(model.call(), NONE) : NONE;
        return this;
    }

    /** Keeps the choices that have just led to a move. */
    void remember(Machine.Move move) {
        if (choicesFor.size() < MOST_CALLS && !move.isSetUp()) {
            choicesFor.computeIfAbsent(move.call(), call -> choices.toArray(NONE));
        }
    }

    Selection whole() {
        return of(null, Integer.MAX_VALUE);
    }

    /** The steps that no quantifier over names begins: in a model with several CPUs, those of the calls under way. */
    Selection underWay(int breadth) {
        return of(Set.of(), breadth);
    }

    private boolean isUnderWay() {
        return kinds != null && kinds.isEmpty();
    }

    boolean allows(Machine.Move move) {
        return kinds == null || isUnderWay() || kinds.contains(move.kind);
    }

    boolean differ(Datum[] state, Datum[] after) {
        for (int i = 0; i < after.length; i++) {
            if (after[i].id != state[i].id && (counters == null || !counters[i])) {
                return true;
            }
        }
        return false;
    }

    void note(Datum.Mapping label) {
        Datum action = label.get(Machine.Move.ACTION, null);
        if (action instanceof Datum.Word) {
            Datum[] failed = label.get(Machine.Move.FAILED, Datum.Members.NONE).items();
            String name = ((Datum.Word) action).text;
            if (failed.length == 0) {
                reached.add(name);
            }
            for (Datum condition : failed) {
                reached.add(name + "." + ((Datum.Word) condition).text);
            }
        }
    }

    private Datum kindOf(Datum member) {
        Datum name = member instanceof Datum.Mapping ? member.mapping().get(NAME, null) : member;
        return name instanceof Datum.Word && actions.contains(name) ? name : null;
    }

    void each(Datum[] members, Consumer<Datum> trial) {
        if (kind != null || members.length == 0 || kindOf(members[0]) == null || (isUnderWay() && members[0] instanceof Datum.Mapping)) {
            sample(members, trial);
            return;
        }
        Map<Datum, List<Datum>> byKind = new LinkedHashMap<>();
        for (Datum member : members) {
            Datum own = kindOf(member);
            if (own == null || kinds == null || kinds.contains(own)) {
                byKind.computeIfAbsent(own, unseen -> new ArrayList<>()).add(member);
            }
        }
        try {
            byKind.forEach((own, alike) -> {
                kind = own;
                sample(alike.toArray(new Datum[0]), trial);
            });
        } finally {
            kind = null;
        }
    }

    private void sample(Datum[] members, Consumer<Datum> trial) {
        Datum wanted = choices.size() < preferred.length ? preferred[choices.size()] : null;
        if (wanted != null && members.length > 1 && Datum.search(members, wanted.id) >= 0) {
            hasFollowed = true;
            attempt(wanted, trial);
            return;
        }
        // Members lie in the order of their fingerprints, unless they are numbers.
        hasSampled |= members.length > breadth;
        int start = members.length > breadth ? random.nextInt(members.length) : 0;
        for (int i = 0; i < Math.min(members.length, breadth); i++) {
            attempt(members[(start + i) % members.length], trial);
        }
    }

    private void attempt(Datum member, Consumer<Datum> trial) {
        choices.add(member);
        try {
            trial.accept(member);
        } catch (Datum.NoValue error) {
            hadError = true;
        } finally {
            choices.remove(choices.size() - 1);
        }
    }
}
