#ifndef STUB_ARCH_FEATURES_H
#define STUB_ARCH_FEATURES_H

#define is_feat_mte2_supported() 0

#endif
