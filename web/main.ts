import { holdDroppedFiles } from './ui/controls.js';
import { View } from './ui/view.js';
import { startImage } from './views/image.js';
import { startLive } from './views/live.js';
import { startModel } from './views/model.js';
import { startSound } from './views/sound.js';
import { startSpeed } from './views/speed.js';
import { startTensor } from './views/tensor.js';

const STARTERS = {
  sound: startSound,
  live: startLive,
  image: startImage,
  tensor: startTensor,
  model: startModel,
  speed: startSpeed,
};
const views = new Map<string, View>();

/** Shows the view that the address names, starting it the first time. */
function route(): void {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(STARTERS, wanted) ? wanted : 'sound';
  for (const [name, start] of Object.entries(STARTERS)) {
    const section = document.querySelector(`[data-view="${name}"]`) as HTMLElement;
    section.hidden = name !== current;
    document
      .querySelector(`nav [href="#${name}"]`)
      ?.setAttribute('aria-current', `${name === current}`);
    if (name !== current) {
      views.get(name)?.onLeave();
    } else if (!views.has(name)) {
      const view = new View(section);
      views.set(name, view);
      start(view);
    }
  }
}

holdDroppedFiles();
addEventListener('hashchange', route);
route();
