#pragma once

#include "ops/network/window.h"

/// Pooling over one to three spatial axes, and morphological dilation, which is max pooling of the
/// input plus a filter of [spatial..., channels]. Padding is never counted, and maxima ignore NaN.
namespace argand::ops {

/// The maximum of each window of `size`, in the dtype of `x`.
Tensor maxPool(const Tensor& x, const Ints& size, const WindowOptions& options);

/// Sends each value of `dy` to the first maximum in its window.
Tensor maxPoolGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                       const WindowOptions& options);

/// The maxima, and their flat indices in one image or in the whole batch.
Tensors maxPoolWithArgmax(const Tensor& x, const Ints& size, const WindowOptions& options,
                          bool countsBatch);

/// The mean of the inputs in each window, in float32, and its gradient.
Tensor avgPool(const Tensor& x, const Ints& size, const WindowOptions& options);
Tensor avgPoolGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                       const WindowOptions& options);

/// Dilation, and its gradients with respect to the input and the filter.
Tensor dilate(const Tensor& x, const Tensor& filter, const WindowOptions& options);
Tensor dilateInputGradient(const Tensor& dy, const Tensor& x, const Tensor& filter,
                           const WindowOptions& options);
Tensor dilateFilterGradient(const Tensor& dy, const Tensor& x, const Tensor& filter,
                            const WindowOptions& options);

}  // namespace argand::ops
