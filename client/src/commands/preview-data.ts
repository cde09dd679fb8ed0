import type { DataSide } from '../../../server/src/protocol/webviews';
import { chooseObject, ENABLED } from '../catalogs/choose-object';
import { requireTrust } from '../jobs/trust';
import { showData } from '../panels/data';
import type { Command } from './register';

function preview(from: DataSide): Command {
  return async (services, subject) => {
    requireTrust();
    const { folder, object } = await chooseObject(services.server, subject, ENABLED);
    showData(services, folder, object, from);
  };
}

export const previewSource = preview('source');
export const previewTarget = preview('target');
export const previewSample = preview('sample');
