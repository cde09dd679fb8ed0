import assert from 'node:assert/strict';
import { readFile } from './read-file';

/** Lines are joined by `|`. Those that start with `~` are no data. */
async function check(table: string, options: Record<string, string> = {}) {
  const lines = table.split('|');
  const { rows, rejects } = await readFile(`${lines.join('\n').replaceAll('~', '')}\n`, { options });
  assert.deepEqual([rows.length, rejects], [lines.filter((line) => !line.startsWith('~')).length - 1, []], table);
}

describe('rows of a CSV file that are no data', () => {
  it('leaves out totals', async () => {
    for (const table of [
      'name,n|a,10|b,25|~Total,35',
      'name,n|a,10|~TOTAL:,10',
      'name,n|a,10|b,25|~,35|~,',
      'id,name,n|1,a,10|2,b,25|~,Total,35',
      'id,name,n|1,a,10|2,b,25|~,,35',
      'id,name,n|1,a,10|2,b,25|4,c,1|~7,,36',
      'id,name,n|1,a,10|2,b,25|~Total,,99',
      'name;n|a;1.000,50|b;234,25|~Summe;1.234,75',
      'name,n|a,$1.10|b,$2.25|~Grand Total,$3.35',
      'name,n|a,0.33|b,0.33|c,0.33|~Total,1.00',
      'name,n,price|a,2,1.5|b,5,2.5|~Total,7,2.0',
      'name,n|a,1|b,4|~Subtotal,5|c,7|~Subtotal,7|~Total,12',
      'id,n|1,10|2,25|~Total,35|Printed today,',
    ])
      await check(table);
  });

  it('keeps data that looks like a total', async () => {
    for (const table of [
      'name,n|Shell,10|BP,25|Total,7',
      'name,n|Shell,10|BP,25|Total,70',
      'name,n|Shell,10|BP,20|Total Energies,30',
      'name,n|Shell,10|BP,20|Total,31|Eni,5',
      'name,land,n|Shell,NL,10|BP,UK,20|Total,FR,30',
      'name,land,n|Shell,NL,10|BP,UK,20|Total,,7',
      'id,name,n|1,Shell,10|2,BP,20|3,Total,30',
      'id,name,n|1,Shell,10|2,BP,20|3,Eni,30|4,Total,60',
      'id,name,n|1,a,10|2,b,20|3,,30',
      'id,name,n|1,a,10|2,b,20|3,c,30|4,,60',
      'name,note,n|a,x,10|b,y,20|c,,30',
      'name,n|a,10|b,20|c,30',
      'name,n|a,10|b,20|,31',
      'name,n|a,10|,10',
      'name,n|a,0|b,0|,0',
      'name,n|a,10|,20|,30',
      'word|part|total',
    ])
      await check(table);
  });

  it('asks about a row that could be either, and follows the answer', async () => {
    for (const table of [
      'name,unit,n|a,EUR,10|b,EUR,25|~Total,EUR,35',
      'name,n|a,10|b,20|~Total,30|Average,15',
      'name,note,n|a,x,10|b,y,25|~Total,,99',
      'name,note,n|a,x,10|b,y,25|c,z,1|~Kokku,,36',
      'name,note,n|a,x,10|b,y,25|~East Total,,35|c,z,1',
    ]) {
      await assert.rejects(check(table), /could be a total.*"totals"/, table);
      await check(table, { totals: 'skip' });
      await check(table.replace('~', ''), { totals: 'keep' });
    }
  });

  it('leaves out units', async () => {
    for (const table of [
      'name,mass,speed|~,kg,km/h|a,1,2',
      'name,mass,price|~-,[kg],(EUR)|a,1,2',
      'day,heat,flow|~yyyy-mm-dd,°C,widgets|2024-01-31,1,2',
      'name,mass|~,kg|a,10|b,25|~Total,35',
    ])
      await check(table);
    await check('name,mass|~,firkins|a,1', { units: 'skip' });
  });

  it('keeps a first row that looks like units', async () => {
    for (const table of [
      'name,unit,n|flour,kg,|milk,l,2',
      'code,size|A,L|B,42|C,44',
      'name,n|,see note|a,1|b,2',
      'name,n|,n/a|a,1|b,2',
      'id,n|1,kg|2,1|3,2',
      'unit|kg|m',
    ])
      await check(table);
    await check('name,mass|a,1|b,2', { units: 'skip' });
  });
});
