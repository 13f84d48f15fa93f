// The page in web/, built as it is deployed and judged by the values it shows and saves. Its tests are
// in one process, to share the build and the browsers.
import './workbench/sound.mjs';
import './workbench/sound_files.mjs';
import './workbench/live.mjs';
import './workbench/image.mjs';
import './workbench/tensor.mjs';
import './workbench/model.mjs';
import './workbench/page.mjs';
