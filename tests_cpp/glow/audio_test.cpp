#include <algorithm>
#include <cfloat>
#include <cmath>
#include <complex>

#include "reference.h"

namespace glow {
namespace {

const double kTurn = 2 * std::acos(-1.0);

std::string dims(int first, int second) {
    return std::to_string(first) + "x" + std::to_string(second);
}

Row spectrogram(int windows, int size, bool squared, double tolerance) {
    return {"AudioSpectrogram_" + dims(windows, size) + (squared ? "_true_Float" : "_false_Float"),
            [=] {
                const Tensor x = uniform(f32, {size + 320 * (windows - 1)}, -1, 1);
                const double padded = std::exp2(std::ceil(std::log2(size)));
                const Shape shape = {windows, static_cast<int64_t>(padded) / 2 + 1};
                const Values z = tabulate(shape, [&](const Shape &p) {
                    std::complex<double> sum;
                    for (int i = 0; i < size; ++i) {
                        const double sample = x.values[static_cast<size_t>(320 * p[0] + i)];
                        sum += sample * (0.5 - 0.5 * std::cos(kTurn * i / size)) *
                               std::polar(1.0, -kTurn * i * static_cast<double>(p[1]) / padded);
                    }
                    return squared ? std::norm(sum) : std::abs(sum);
                });
                expect(op("audio_spectrogram", {x},
                          {{"window_size", size}, {"stride", 320}, {"squared", squared ? 1 : 0}}),
                       shape, z, tolerance);
            }};
}

double mel(double hertz) { return 1127 * std::log(1 + hertz / 700); }

Row cepstrum(int windows, int length, double tolerance) {
    return {"MFCC_" + dims(windows, length) + "_Float", [=] {
                const Tensor x = uniform(f32, {windows, length}, 10, 100);
                const double step = 8000.0 / (length - 1), width = (mel(4000) - mel(20)) / 41;
                const Values logarithms = tabulate({windows, 40}, [&](const Shape &p) {
                    const double centre = mel(20) + static_cast<double>(p[1] + 1) * width;
                    double sum = 0;
                    for (auto bin = static_cast<int>(1.5 + 20 / step); bin * step < 4000; ++bin) {
                        sum += std::sqrt(at(x, {p[0], bin})) *
                               std::max(0.0, 1 - std::abs(mel(bin * step) - centre) / width);
                    }
                    return std::log(sum == 0 ? FLT_MIN : sum);
                });
                const Values cosines = tabulate({40, 13}, [](const Shape &p) {
                    return std::sqrt(2.0 / 40) *
                           std::cos(kTurn / 160 * static_cast<double>((2 * p[0] + 1) * p[1]));
                });
                expect(op("mfcc", {x}, {{"sample_rate", 16000.0}}), {windows, 13},
                       product({f32, {windows, 40}, logarithms, {}}, {f32, {40, 13}, cosines, {}}),
                       tolerance);
            }};
}

const std::vector<Row> kRows = {
    spectrogram(1, 2, false, 1e-6),
    spectrogram(1, 4, false, 1e-6),
    spectrogram(1, 8, false, 1e-6),
    spectrogram(1, 16, false, 1e-6),
    spectrogram(1, 32, false, 1e-6),
    spectrogram(1, 64, false, 5e-6),
    spectrogram(1, 128, false, 5e-6),
    spectrogram(1, 256, false, 1e-5),
    spectrogram(1, 512, false, 5e-5),
    spectrogram(1, 1024, false, 5e-5),
    spectrogram(2, 256, false, 1e-5),
    spectrogram(3, 320, false, 1e-5),
    spectrogram(4, 640, false, 5e-5),
    spectrogram(2, 256, true, 5e-4),
    spectrogram(3, 320, true, 5e-4),
    spectrogram(4, 640, true, 1e-3),
    cepstrum(1, 17, 5e-5),
    cepstrum(1, 33, 5e-5),
    cepstrum(1, 65, 2e-5),
    cepstrum(1, 129, 1e-5),
    cepstrum(2, 257, 1e-5),
    cepstrum(3, 513, 1e-5),
    cepstrum(3, 1025, 1e-5),
};

const Table table("GlowAudio", kRows);

}  // namespace
}  // namespace glow
