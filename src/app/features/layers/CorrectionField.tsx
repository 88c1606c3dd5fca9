import { CORRECTION_NAMES } from '../../../model/correction';
import { app, useApp } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { Hint, Note } from '../../components/Note';
import { editProject } from '../../store/project';
import { isPending, selectResult } from '../../store/query';
import {
  CORRECTION_LABELS,
  interferogramQuery,
  selectCorrectingRun,
  selectCorrectionName,
} from './interferogram';

export function CorrectionField() {
  const hasRun = useApp(selectCorrectingRun) !== undefined;
  const isComputing = useApp((store) => isPending(store, interferogramQuery));
  const result = useApp((store) => selectResult(store, interferogramQuery));
  return (
    <>
      <ChoiceField
        label="Correction"
        help="What moves the secondary, on top of the geometric offsets. The polynomial is the fit under Quality, or a plane."
        value={useApp(selectCorrectionName)}
        choices={CORRECTION_NAMES.map((value) => ({
          value,
          label: CORRECTION_LABELS[value],
          disabled: !hasRun && value !== 'geometry',
        }))}
        onChange={(correction) => editProject(app, { correction })}
      />
      {!hasRun && (
        <Hint>The other corrections need a finished run of these images and this terrain.</Hint>
      )}
      {result?.output?.isFlattened && (
        <Hint>The phase of the orbits and the terrain is removed.</Hint>
      )}
      {isComputing ? (
        <Hint>Forming the interferogram…</Hint>
      ) : (
        result?.error && <Note level="warning">{result.error}</Note>
      )}
    </>
  );
}
