import tlc2.value.IMVPerm;
import tlc2.value.IModelValue;
import tlc2.value.IValue;
import tlc2.value.impl.ModelValue;

/** Gives each model value the image at its index. */
final class Permutation implements IMVPerm {
    private final ModelValue[] images;

    Permutation(ModelValue[] images) {
        this.images = images;
    }

    @Override
    public IValue get(IValue name) {
        return images[((ModelValue) name).index];
    }

    @Override
    public int size() {
        return images.length;
    }

    @Override
    public void put(IModelValue from, IModelValue to) {
        throw new UnsupportedOperationException();
    }

    @Override
    public IMVPerm compose(IMVPerm other) {
        throw new UnsupportedOperationException();
    }
}
