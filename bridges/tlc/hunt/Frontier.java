import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The states that first had some two facts about one object. Where those seldom come together, much is still untried. */
final class Frontier {
    private static final int RIVALS = 16;

    private static final class Outpost {
        final Trail trail;
        final long pair;

        Outpost(Trail trail, long pair) {
            this.trail = trail;
            this.pair = pair;
        }
    }

    private final Prints pairs;
    private final Archive archive;
    private final List<Outpost> outposts = new ArrayList<>();
    private final SplittableRandom random;

    Frontier(SplittableRandom random, Archive archive, Prints pairs) {
        this.random = random;
        this.archive = archive;
        this.pairs = pairs;
    }

    /** Whether its last step has brought two such facts together for the first time. `before` is null for a start. */
    boolean note(Trail trail, Facts facts, Facts before) {
        Outpost[] outpost = {null};
        facts.eachFreshPair(before, pair -> outpost[0] = pairs.add(pair) ? new Outpost(trail, pair) : outpost[0]);
        if (outpost[0] != null) {
            archive.keep(outposts, outpost[0]);
        }
        return outpost[0] != null;
    }

    void shed() {
        archive.trim(outposts);
    }

    boolean isEmpty() {
        return outposts.isEmpty();
    }

    /** One whose pair has seldom come again, or been gone on from. */
    Trail remote() {
        Outpost best = null;
        for (int i = 0; i < RIVALS; i++) {
            Outpost rival = outposts.get(random.nextInt(outposts.size()));
            best = best == null || wear(rival) < wear(best) ? rival : best;
        }
        pairs.add(best.pair);
        return best.trail;
    }

    private long wear(Outpost outpost) {
        return (long) pairs.count(outpost.pair) * (8 + outpost.trail.length);
    }
}
