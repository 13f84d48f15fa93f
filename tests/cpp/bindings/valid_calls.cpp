#include "bindings/valid_calls.h"

#include <sstream>

namespace argand::testing {
namespace {

/// Each of the kernels is called with each of the argument lists.
struct Row {
  const char* kernels;
  std::initializer_list<const char*> arguments;
};

const Row kRows[] = {
    {"Neg Square Reciprocal Abs Sign Floor Ceil Round Exp Expm1 Log Log1p Sqrt Rsqrt Sin Cos Tan "
     "Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Erf Angle IsNan IsInf IsFinite Relu Relu6 "
     "Elu Selu Sigmoid Softplus Abs2 Log2 Log10 Erfc",
     {"f[3,7]"}},
    {"Neg Abs ComplexAbs Exp Log Sqrt Tan Angle Real Imag Conj ZerosLike OnesLike Identity Diag",
     {"c[2,3]", "d[5]"}},
    {"Add Sub Multiply RealDiv FloorDiv Mod SquaredDifference Maximum Minimum Atan2 Polar "
     "Equal NotEqual Less LessEqual Greater GreaterEqual Prelu EluGrad Complex",
     {"f[2,3,5] f[3,1]", "i[9] i[9]"}},
    {"Add Multiply RealDiv Pow Equal", {"c[3,5] f[5]", "z[2,130] d[2,1]"}},
    {"Abs2 Expm1 Log1p Log2 Rsqrt Sigmoid IsNan IsFinite", {"c[2,3]", "z[5]"}},
    {"Pow LeakyRelu Step", {"f[7] 2"}},
    {"Pow", {"f[7] f[]=0.5", "f[2,3,5] f[3,1]", "i[9] i[]=3"}},
    {"Equal", {"s[5] s[]"}},
    // The step's recording has two sources, a call of row 0, which is Add, and its result twice.
    {"scan",
     {"(f[3];f[4,3]) 1 1 [2,2,3,0,2,3,1,"
      "1,0,2,-1,2,1,3,-2,2,1,3,1,2,1,3,10,4,0,2,1,3,4,1,2,1,3,"
      "2,0,2,1,3,0,2,1,3] 1"}},
    // The results are float32[2,3] and complex128[2].
    {"extension", {"(c[2,2];d[3]) 'solve' 'solve' [0,2] [2,2,2,3,5,1,2]"}},
    {"BitwiseAnd", {"i[7] i[7]"}},
    {"LogicalNot", {"b[19]"}},
    {"LogicalAnd LogicalOr LogicalXor", {"b[2,19] b[19]"}},
    {"ClipByValue", {"f[9] -0.5 0.5"}},
    {"AddN", {"(f[2,3];f[2,3];f[2,3])"}},
    {"Select", {"b[3,5] f[3,5] f[3,5]", "b[3,1] c[3,2] f[2]"}},
    {"FusedBatchNorm", {"f[2,3,5] f[5] f[5]=1,2 f[5] f[5] 0.001", "f[2,3] f[2,3] f[]=1"}},

    {"Fill", {"[2,3] 1.5", "[17] 1 'bool'", "[3] 2 'complex128'"}},
    {"Range", {"0 10 2 'int32'", "1 -1 -0.25"}},
    {"LinSpace", {"0 1 5"}},
    {"OneHot", {"i[2,2]=0,2,-1,1 3 1 0 'int32'"}},
    {"BroadcastArgs", {"i[2]=3,1 i[3]=2,1,4"}},
    {"Cast", {"f[19] 'bool'", "b[19] 'complex64'", "z[5] 'int32'", "i[5] 'float64'"}},
    {"Reshape", {"f[2,6] [3,-1]"}},
    {"ExpandDims Unpack", {"c[2,3] 1"}},
    {"Transpose", {"f[2,5,6] [0,2,1]", "b[2,3,4] [2,0,1]", "z[3,3] [1,0]"}},
    {"Reverse", {"f[3,5] [1]", "s[2,2]"}},
    {"Tile", {"f[2,3] [2,3]"}},
    {"DepthToSpace", {"f[1,2,3,8] 2 'NHWC'", "f[1,4,2,3] 2 'NCHW'"}},
    {"SpaceToBatchND BatchToSpaceND", {"f[4,3,4,2] [2,2] [1,0,0,2]"}},
    {"PadV2", {"c[2,3] [1,0,2,5] 7"}},
    {"MirrorPad",
     {"f[3,4] [1,2,3,0] 'reflect'", "b[3] [3,3] 'symmetric'", "f[2,3] [5,1,0,4] 'edge'",
      "f[2,3] [2,1,3,0] 'wrap'"}},
    {"Slice", {"f[4,6] [1,2] [2,-1]"}},
    {"StridedSlice",
     {"f[4,6] [3,0] [0,6] [-1,2] 0 0 0 0 0", "c[2,3,4] [0,0,1] [0,0,2] [1,1,1] 0 0 1 2 4"}},
    {"Concat", {"(f[2,3];f[2,0];i[2,5]) 1", "(c[1,2];c[3,2]) -2"}},
    {"SplitV", {"f[2,6] 3 1", "c[5,2] [1,-1,0] 0"}},
    {"Pack", {"(f[2,3];f[2,3]) 1"}},
    {"GatherV2", {"f[3,5] i[4]=2,0,1 0", "c[2,3,2] i[2,2]=2,0,1 1 1"}},
    {"GatherNd", {"f[3,4,2] i[2,2]=2,3,0,1"}},
    {"ScatterNd", {"i[3,1]=2,0,2 f[3,5] [4,5]", "i[2,2]=1,0 b[2] [2,2]"}},
    {"TensorScatterUpdate", {"f[4,5] i[2,1]=3,0 f[2,5]", "f[4,5] i[2,1]=1,3 f[2,5]"}},
    {"TensorScatterReduce", {"f[4,5] i[3,1]=3,0,3 f[3,5] 'max'", "i[4] i[2]=1,1 i[2] 'mul'"}},
    {"WeightedGather", {"f[2,3,21] i[2,2]=0,2,1,1 f[2,2] 1", "f[19,3] i[2,2]=0,2,1,1 f[2,2] -1"}},
    {"checkIntegers", {"i[3]=1,-2,9 'float64' -10 9 'index'", "i[2]=0,1 'int32' 0 1 'index'"}},
    {"refuseIf", {"b[]=0 'bad'"}},
    {"resizeTaps",
     {"7 3 0.5 'cubic' 'half_pixel' 'floor' -0.75 1 1",
      "3 6 2 'nearest' 'asymmetric' 'ceil' 0 0 0"}},
    {"SparseToDense", {"i[2,2]=0,1,2,3 f[2] f[] [3,4]", "i[2]=0,3 s[] s[] [4]"}},
    {"UnsortedSegmentSum", {"f[4,3] i[4]=1,-1,0,1 2", "f[90,2] i[90]=0,0,-1,2 3"}},

    {"Sum Mean Prod Max Min", {"f[3,4,5] [0,2] 1", "i[70,3] 0"}},
    {"Sum Mean Prod", {"c[3,4] 1"}},
    {"All Any", {"b[3,19] 1", "b[3,19] 0"}},
    {"ArgMax ArgMin Softmax", {"f[3,9] 1", "d[3,9] 0"}},
    {"Cumsum Cumprod", {"f[3,9] 1 1 0", "c[3,5] 0 0 1"}},

    {"Sort Argsort", {"f[2,9] 1", "d[200,2] 0", "b[5] -1"}},
    {"Quantile", {"f[2,9] 0.5 1", "d[90,2] 0.1 0", "i[300] 1 0"}},
    {"MedianFilter MedianFilterPositions", {"f[2,9] 3 1", "d[20,3] 45 0", "i[5] 1 0"}},
    {"FindPeaks", {"f[90]", "d[70] 0 3 0.5", "i[9] _ 2"}},
    {"TopK", {"f[2,9] 3", "i[40] 40"}},
    {"Unique", {"i[12]", "c[2,3] 1", "s[5]"}},
    {"SearchSorted", {"f[2,3]=1,2,3 f[2,4] 'left'", "i[1,3]=1,2,3 i[1,2] 'right'"}},
    {"Bincount DenseBincount", {"i[5]=1,0,7 f[5] 4", "i[2,3]=1,0,2 f[0] 3"}},
    {"Multinomial", {"f[2,4] 5 7 0", "f[1,2]=0.25,0.75 3 1 1"}},

    {"ResizeBilinear ResizeNearestNeighbor", {"f[2,3,4,3] [5,2] 0 1", "i[1,2,2,5] [3,3] 1 0"}},
    {"ResizeBilinearGrad ResizeNearestNeighborGrad", {"f[2,3,4,3] f[2,5,2,3] 0 1"}},
    {"CropAndResize",
     {"f[2,4,5,3] f[2,4]=0,0.1,1,0.9,1.2 i[2]=1,0 [3,2] 'bilinear' 0",
      "f[1,4,5,1] f[1,4] i[1]=0 [1,4] 'nearest'"}},
    {"Transform",
     {"f[2,4,5,3] f[1,8] 'bilinear' 'reflect' 0 [3,6]", "f[2,3,3,1] f[2,8] 'nearest' 'wrap'",
      "f[1,3,3,5] f[1,8] 'bilinear' 'constant' 1"}},
    {"RotateWithOffset", {"f[1,4,5,3] 0.7 [1,2,3] [0.5,0.25]"}},
    {"FlipLeftRight", {"f[1,2,5,3]"}},
    {"NonMaxSuppressionV3", {"f[9,4] f[9] 4 0.3 -1"}},
    {"NonMaxSuppressionV4 NonMaxSuppressionV5", {"f[9,4] f[9] 12 0.3 -0.5 1"}},
    {"LRN", {"f[1,2,2,6] 2 1 1 0.5"}},
    {"LRNGrad", {"f[1,2,2,6] f[1,2,2,6] f[1,2,2,6] 2 1 1 0.75"}},

    {"SparseFillEmptyRows", {"i[3,2]=2,0,0,1,2,2 f[3] i[2]=4,3 f[]"}},
    {"SparseReshape", {"i[2,2]=0,1,3,2 i[2]=4,3 i[3]=2,-1,2"}},
    {"SparseSegmentSum SparseSegmentMean", {"f[4,3] i[3]=3,0,1 i[3]=0,0,2"}},
    {"RaggedGather",
     {"(i[4]=0,2,2,5) f[5,2] i[2,2]=2,0,1,2", "(i[3]=0,1,3;i[4]=0,2,2,5) s[5] i[]=1"}},
    {"RaggedRange", {"i[2]=0,5 i[2]=4,9 i[]=2", "f[]=1 f[2]=0,-1 f[]=-0.5"}},
    {"RaggedTensorToTensor",
     {"i[]=-1 f[5,2] f[] (i[3]=0,1,3;i[4]=0,2,2,5) 'ROW_SPLITS ROW_SPLITS'",
      "i[2]=3,2 f[4] f[] (i[]=4;i[4]=0,0,0,3) 'FIRST_DIM_SIZE VALUE_ROWIDS'"}},

    {"parseFormat", {"'channelsFirst'"}},
    {"dimIndex", {"'NCHW' 'W' 4", "'NHWC' '2' 5"}},
    {"convertShape", {"'NHWC' 'NCHW' 4"}},

    {"BatchMatMul",
     {"f[5,7] f[7,9]", "f[2,1,7,5] f[3,9,7] 1 1", "f[1,5] f[5,19]", "d[1,5] d[19,5] 0 1",
      "f[5,40] f[40,2]", "i[2,3] i[3,2]", "c[2,3] c[3,2]"}},
    {"_FusedMatMul",
     {"f[5,7] f[7,9] 0 0 f[9] f[9] 'prelu'", "f[2,3,4] f[2,4,5] 0 0 f[3,5] _ 'leakyrelu' 0.1"}},
    {"Einsum", {"(f[2,3,4];f[2,4,5]) 'bij,bjk->kbi'", "(f[2,3]) 'ij->j'"}},
    {"einsumLabels", {"'...ij,j...k' [4,3]", "'i...i,k->k...' [3,1]"}},
    {"Conv2D",
     {"f[2,5,6,2] f[3,2,2,3] [2,1] 'same'", "f[1,3,4,2] f[3,3,2,2] 1 'same' 50",
      "f[1,2,5,6] f[2,2,2,9] 1 [0,0,0,0,1,2,0,1] 2 'NCHW'"}},
    {"FusedConv2D",
     {"f[1,7,8,12] f[3,3,12,13] 1 'same' 1 _ _ f[13] _ 'relu6'",
      "f[1,3,4,4] f[1,1,3,5] 2 1 1 'NCHW' 'ceil' f[5] f[5,1,1] 'prelu'"}},
    {"widenBytes", {"b[3,7] 1", "b[5] 0 f[2]"}},
    {"packBytes", {"b[2,3,5,9] i[2,9] 1 0", "b[1,17,2,2] i[] 0 1", "i[1,1,3,8] i[8] 0 0"}},
    {"byteConv",
     {"i[2,5,6,3] i[1,2,13,4] [3,2,3,9] [2,1] 'same'", "i[4,7,3] i[2,1,5,4] [2,3,4] 1 'valid'"}},
    {"Conv3D", {"f[1,3,4,4,2] f[2,2,2,2,3] [1,2,1] 'valid'"}},
    {"Conv2DBackpropInput",
     {"f[1,3,5,3] f[3,2,2,3] [1,5,5,2] [2,1] 'same'", "f[1,3,3,2] f[2,2,1,2] [1,3,3,1] 1 1 2"}},
    {"Conv3DBackpropInputV2", {"f[1,2,2,2,3] f[2,2,2,2,3] [1,3,3,3,2] 1 'valid'"}},
    {"Conv2DBackpropFilter",
     {"f[2,5,5,2] f[2,3,3,3] [3,2,2,3] 2 'same'", "f[1,3,4,2] f[1,3,4,1] [3,3,2,1] 1 'same' 50"}},
    {"Conv3DBackpropFilterV2", {"f[1,3,3,3,2] f[1,2,2,2,3] [2,2,2,2,3] 1 'valid'"}},
    {"DepthwiseConv2dNative",
     {"f[1,4,23,5] f[3,3,5,1] 1 'same'", "f[1,2,6,9] f[2,2,2,3] 1 1 2 'NCHW'"}},
    {"FusedDepthwiseConv2D", {"f[1,6,17,3] f[5,5,3,1] 2 'same' 1 _ _ f[3] _ 'elu'"}},
    {"DepthwiseConv2dNativeBackpropInput", {"f[1,3,3,6] f[3,2,3,2] [1,5,5,3] 2 'same'"}},
    {"DepthwiseConv2dNativeBackpropFilter", {"f[1,5,5,3] f[1,3,3,6] [3,2,3,2] 2 'same'"}},
    {"MaxPool AvgPool MaxPoolWithArgmax",
     {"f[2,5,9,3] [3,2] [2,1] 'same'", "f[1,3,3,5] 3 1 'valid'",
      "f[1,4,4,1] 2 3 2 1 'NHWC' 'round'"}},
    {"MaxPool3D AvgPool3D", {"f[1,3,4,4,2] 2 [1,2,1] 'same'"}},
    {"MaxPoolGrad AvgPoolGrad",
     {"f[1,3,3,5] f[1,5,5,5] 3 2 'same'", "f[1,3,3,1] f[1,3,3,1] 2 2 2"}},
    {"MaxPool3DGrad AvgPool3DGrad", {"f[1,2,2,2,2] f[1,3,3,3,2] 2 1 'valid'"}},
    {"Dilation2D", {"f[1,5,5,3] f[2,3,3] 2 'same' 2"}},
    {"Dilation2DBackpropInput Dilation2DBackpropFilter",
     {"f[1,3,3,3] f[1,5,5,3] f[2,3,3] 2 'same'"}},

    {"FFT IFFT", {"c[64]", "c[5,6]", "z[127]"}},
    {"FFTN IFFTN IRFFTN", {"c[6,5]", "z[3,4,2] [7,5] [0,1] 'ortho'"}},
    {"RFFTN", {"f[3,16]", "d[9,2] [15] [0] 'forward'", "f[254]"}},
    {"DCT",
     {"f[2,9] 1 1 2 0.5 1", "c[8,3] 2 0 2 0.5 1", "d[21] 3 0 1 1 1", "i[2,7] 4 -1 1 1 1",
      "f[256,3] 2 1 1 1 1"}},
    {"FFTShift", {"c[3,4] [0,1] 1"}},
    {"FFTFreq", {"9 0.5 1"}},
    {"STFT", {"f[2,50] 'hann' 16 5", "d[4] f[9] 9 2 11 1", "c[30] 'flattop' 8 3 8 1 'constant'"}},
    {"ISTFT",
     {"c[2,4,9] 'hamming' 16 5", "z[3,6] f[9] 9 2 11 1 20", "c[3,8] 'boxcar' 8 3 8 1 9 1"}},
    {"FrameWindow", {"'hann' 8 'float64'", "'kaiser' 9 'float32' 1 8.6"}},
    {"Frame", {"c[2,20] 6 4", "i[3] 5 1"}},
    {"OverlapAdd", {"c[2,4,6] 4 20", "f[0,3] 2 1"}},
    {"MelFilterbank", {"64 8000 6 0 4000 'slaney' 'slaney' 'float32'"}},
    {"defaultFftLength", {"400"}},
    {"emptyMelBands", {"16 8000 20 30 5000 'htk' 'none'"}},
    {"MelSpectrogram",
     {"f[2,50] 'hann' 16 5 16 1 'constant' 8000 5 0 4000 'slaney' 'slaney' 2",
      "d[40] f[9] 9 2 11 1 'reflect' 8000 9 100 5000 'htk' 'none' 1.5"}},
    {"Convolve",
     {"f[2,20] f[5] 'same'", "c[9] c[3] 'full'", "f[400] f[300] 'full'",
      "f[900] f[700] 'valid' 'fft'", "f[900]=0.5,0 f[700]=0.5,0 'same'",
      "d[9]=1e15,3 d[4]=1e9,-1 'full'", "i[1200] i[1100] 'same'", "d[3] d[50] 'full' 'direct'",
      "d[1500]=1e15,3 d[600]=1e9,-1 'full'", "z[1500]=1e90,0.5,0.5 d[900]=0.5,0,0 'valid'",
      "f[2,1,5,40] f[3,6,3] 'same' 'direct' 2", "f[2,5,4] c[2,3,3] 'full' 'fft' 2 [1,3,2,4]"}},
    {"Resample",
     {"f[2,300] 441 160", "f[300]=1e38,1 1 2", "c[50] 8000 8001", "d[90] 4 8 100",
      "f[5000] 4099 1"}},
    {"ResamplePiece", {"f[2,300] _ 441 160 0", "c[50] c[156] 8000 8001 9000 1", "d[3] _ 5 5 0"}},
    {"Upfirdn", {"f[13] f[2,90] 3 2", "c[5] d[20] 1 4 -3 9"}},
    {"UpfirdnBackpropTaps", {"f[2,9] c[2,7] 2 3 0 5"}},
    {"Sosfilt", {"f[3,6]=1 f[3,300]", "f[6]=1 c[2,9] d[1,2,2] 1 1"}},
    {"Lfilter",
     {"f[2] f[2]=2 f[2,9] f[2,1]", "c[5] d[4]=2 d[20] _ 1", "f[3] f[1]=2 f[9] _ 1",
      "f[3] f[1]=2 c[2,9] d[2,2]", "f[4] f[1]=2 f[2] f[3] 1 1"}},
    {"Unwrap", {"f[2,9] 1", "d[5,6] 0", "i[7]"}},
};

}  // namespace

const std::vector<Call>& validCalls() {
  static const std::vector<Call> calls = [] {
    std::vector<Call> all;
    for (const Row& row : kRows) {
      std::istringstream names(row.kernels);
      for (std::string name; names >> name;) {
        for (const char* arguments : row.arguments) all.emplace_back(name + " " + arguments);
      }
    }
    return all;
  }();
  return calls;
}

}  // namespace argand::testing
